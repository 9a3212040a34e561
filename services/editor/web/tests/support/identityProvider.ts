// An OpenID provider with one button, which vouches for one person.
import { generateKeyPairSync, sign } from "node:crypto";
import { text } from "node:stream/consumers";
import { listen } from "./listen";

export const CLIENT_ID = "plait";

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");

export async function startIdentityProvider() {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const idToken = (nonce: string | null) => {
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: issuer, sub: "person", name: "Person", aud: CLIENT_ID, nonce, iat, exp: iat + 600 };
    const signed = `${encode({ alg: "RS256" })}.${encode(claims)}`;
    return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
  };
  const documents: Record<string, (form: URLSearchParams) => object> = {
    "/.well-known/openid-configuration": () => ({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
      response_types_supported: ["code"],
      subject_types_supported: ["public"],
      id_token_signing_alg_values_supported: ["RS256"],
    }),
    "/keys": () => ({ keys: [publicKey.export({ format: "jwk" })] }),
    // The code is the nonce, so nothing has to be remembered.
    "/token": (form) => ({ access_token: "unused", token_type: "bearer", id_token: idToken(form.get("code")) }),
  };

  const server = await listen(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? "/", issuer);
    const document = documents[pathname]?.(new URLSearchParams(await text(request)));
    if (document) return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(document));
    const back = `${query.get("redirect_uri")}?code=${query.get("nonce")}&state=${query.get("state")}`;
    return response.writeHead(200, { "content-type": "text/html" }).end(`<a href="${back}">Allow</a>`);
  });
  const issuer: string = server.url;
  return server;
}
