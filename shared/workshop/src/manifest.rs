//! What a site's files say about how it is run.

use anyhow::Result;
use plait_repo::text;
use plait_serving::paths::INDEX;
use serde_json::Value;

use crate::Source;

/// Packages that serve pages at run time, with the names that people know them by.
const SERVERS: [(&str, &str); 16] = [
    ("next", "Next.js"),
    ("nuxt", "Nuxt"),
    ("@remix-run/node", "Remix"),
    ("@react-router/node", "React Router in framework mode"),
    ("@tanstack/react-start", "TanStack Start"),
    ("@sveltejs/adapter-node", "SvelteKit"),
    ("@sveltejs/adapter-auto", "SvelteKit"),
    ("@astrojs/node", "Astro with a server adapter"),
    ("@astrojs/vercel", "Astro with a server adapter"),
    ("@astrojs/netlify", "Astro with a server adapter"),
    ("@astrojs/cloudflare", "Astro with a server adapter"),
    ("@nestjs/core", "NestJS"),
    ("express", "Express"),
    ("fastify", "Fastify"),
    ("koa", "Koa"),
    ("hono", "Hono"),
];
/// Programs that only serve files, or only compile them, and so are no dev server.
const HELPERS: &str = "serve http-server live-server lite-server browser-sync python python3 tailwindcss sass node-sass postcss lessc tsc";
const SERVER_FILES: [(&str, &str); 3] = [("index.php", "PHP"), ("manage.py", "Django"), ("config.ru", "Ruby's Rack")];

/// Null where there is none.
pub(crate) struct Manifest(Value);

impl Manifest {
    pub fn script(&self, name: &str) -> Option<&str> {
        self.0["scripts"][name].as_str()
    }

    pub fn uses(&self, package: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|section| !self.0[section][package].is_null())
    }
}

impl Source {
    pub(crate) fn manifest(&self) -> Result<Manifest> {
        let Some(json) = self.text_of("package.json")? else { return Ok(Manifest(Value::Null)) };
        let invalid = |error| crate::Broken(format!("package.json is not valid JSON: {error}"));
        Ok(Manifest(serde_json::from_str(&json).map_err(invalid)?))
    }

    pub(crate) fn has(&self, path: &str) -> Result<bool> {
        Ok(self.objects.find_file(self.tree, &path.parse()?)?.is_some())
    }

    /// The folder that holds the pages of a site with no build, if that is not its root.
    pub(crate) fn pages_folder(&self) -> Result<Option<&'static str>> {
        Ok((!self.has(INDEX)? && self.has("public/index.html")?).then_some("public"))
    }

    /// The name of the script that runs the dev server. Plait serves plain files itself, and then also keeps them live.
    pub(crate) fn dev_script(&self, manifest: &Manifest) -> Result<Option<&'static str>> {
        let found = ["dev", "start"].into_iter().find_map(|name| Some((name, manifest.script(name)?)));
        let Some((name, command)) = found else { return Ok(None) };
        let program =
            command.split([' ', '@']).find(|word| *word != "npx" && !word.starts_with('-')).unwrap_or_default();
        Ok((HELPERS.split(' ').all(|helper| helper != program) || command.contains(['&', ';']) || !self.has(INDEX)?)
            .then_some(name))
    }

    /// Whether there is anything for a browser to look at.
    pub fn has_pages(&self) -> Result<bool> {
        let has_server =
            self.manifest().and_then(|manifest| self.dev_script(&manifest)).is_ok_and(|script| script.is_some());
        Ok(has_server || self.has(INDEX)? || self.pages_folder()?.is_some())
    }

    /// The server that the project is written for, if it is for one.
    pub(crate) fn server_name(&self, manifest: &Manifest) -> Result<Option<&'static str>> {
        for (path, name) in SERVER_FILES {
            if self.has(path)? {
                return Ok(Some(name));
            }
        }
        Ok(SERVERS.iter().find(|(package, _)| manifest.uses(package)).map(|(_, name)| *name))
    }

    /// Next.js makes files only when it is told to.
    pub(crate) fn is_next_without_export(&self, manifest: &Manifest) -> Result<bool> {
        let mut settings = manifest.script("build").unwrap_or_default().replace("next export", "'export'");
        for extension in ["js", "mjs", "cjs", "ts", "mts"] {
            settings.extend(self.text_of(&format!("next.config.{extension}"))?);
        }
        Ok(manifest.uses("next") && !settings.replace('"', "'").contains("'export'"))
    }

    fn text_of(&self, path: &str) -> Result<Option<String>> {
        let Some(file) = self.objects.find_file(self.tree, &path.parse()?)? else { return Ok(None) };
        Ok(text::decode(&self.objects.read(file.id)?).map(|text| text.trim_start_matches('\u{feff}').to_owned()))
    }
}
