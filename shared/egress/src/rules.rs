//! Which addresses may be dialled.

use std::{net::IpAddr, str::FromStr, sync::LazyLock};

use ipnet::IpNet;

/// Of IPv6, only `2000::/3` is given out. That leaves out NAT64 and the other forms that wrap an IPv4 address.
const GLOBAL: &str = "0.0.0.0/0, 2000::/3";
/// IANA's special-purpose ranges within those, with multicast, 6to4 and Teredo.
const SPECIAL: &str = "0.0.0.0/8, 10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 169.254.0.0/16, 172.16.0.0/12, 192.0.0.0/24,
    192.0.2.0/24, 192.88.99.0/24, 192.168.0.0/16, 198.18.0.0/15, 198.51.100.0/24, 203.0.113.0/24, 224.0.0.0/3,
    2001::/23, 2001:db8::/32, 2002::/16, 3fff::/20";

static PUBLIC: LazyLock<[Rules; 2]> =
    LazyLock::new(|| [GLOBAL, SPECIAL].map(|list| list.parse().expect("valid ranges")));

/// The private ranges that the operator allows.
#[derive(Clone, Debug, Default)]
pub struct Rules(Vec<IpNet>);

impl Rules {
    pub fn allow(&self, address: IpAddr) -> bool {
        let ([global, special], address) = (&*PUBLIC, address.to_canonical());
        self.list(address) || global.list(address) && !special.list(address)
    }

    fn list(&self, address: IpAddr) -> bool {
        self.0.iter().any(|range| range.contains(&address))
    }
}

impl FromStr for Rules {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let range = |text: &str| {
            let parsed = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            parsed.map_err(|_| format!("{text:?} is not a range such as 10.0.0.0/8"))
        };
        list.split(',').map(str::trim).filter(|text| !text.is_empty()).map(range).collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(rules: &str, addresses: &str) -> Vec<bool> {
        let rules: Rules = rules.parse().unwrap();
        addresses.split_whitespace().map(|address| rules.allow(address.parse().unwrap())).collect()
    }

    #[test]
    fn only_public_addresses_are_allowed_by_default() {
        let private =
            "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.169.254 172.16.0.1 172.31.255.255 192.168.1.1
            192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd00:ec2::254 ff02::1 ::ffff:10.0.0.1
            ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001:0:1::1 2001:db8::1";
        assert_eq!(allowed("", private), [false; 27]);
        assert_eq!(
            allowed("", "1.1.1.1 100.128.0.1 172.32.0.1 223.255.255.255 ::ffff:8.8.8.8 2606:4700::1"),
            [true; 6]
        );
    }

    #[test]
    fn the_operator_opens_exactly_the_ranges_listed() {
        let tried = "10.1.0.1 ::ffff:10.1.0.1 10.2.0.1 127.0.0.1 127.0.0.2 fd00::1";
        assert_eq!(allowed("10.1.0.0/16, 127.0.0.1,", tried), [true, true, false, true, false, false]);
        assert!("10.0.0.0/33".parse::<Rules>().unwrap_err().contains("10.0.0.0/33"));
    }
}
