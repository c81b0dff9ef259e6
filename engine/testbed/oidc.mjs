// An OpenID provider for tests: oidc-provider, with a login form that believes whatever it is told.
// It prints its issuer, and exits when its stdin closes.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Provider } from 'oidc-provider';

const { CLIENT_ID, CLIENT_SECRET } = process.env;
const now = () => Math.floor(Date.now() / 1000);
const logins = new Map(); // what the form said, by grant

const server = createServer((request, response) => route(request, response).catch((error) => {
  response.writeHead(500).end(String(error.stack));
}));
await once(server.listen(0, '127.0.0.1'), 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;

let provider = withNewKey();
let down = false;
let keyFetches = 0;

function withNewKey() {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const made = new Provider(issuer, {
    jwks: { keys: [{ ...key, kid: randomUUID() }] },
    cookies: { keys: [randomUUID()] },
    clients: [{ client_id: CLIENT_ID, client_secret: CLIENT_SECRET, redirect_uris: ['http://127.0.0.1/'], require_auth_time: true }],
    claims: { openid: ['sub', 'groups', 'acr', 'amr'], email: ['email', 'email_verified'], profile: ['preferred_username'], groups: ['groups'] },
    acrValues: ['password', 'mfa'],
    conformIdTokenClaims: false,
    ttl: { AccessToken: 3600, IdToken: 3600, Grant: 3600, Interaction: 3600, Session: 3600 },
    findAccount: (_, sub, token) => ({ accountId: sub, claims: () => ({ sub, ...profile(token.grantId) }) }),
    extraTokenClaims(_, { grantId }) {
      const { signedIn, acr } = logins.get(grantId);
      return { ...profile(grantId), auth_time: signedIn, acr };
    },
    formats: {
      customizers: {
        jwt(_, { grantId }, { payload }) {
          const { lifetime, wait } = logins.get(grantId);
          Object.assign(payload, { exp: now() + lifetime, nbf: now() + wait });
        },
      },
    },
    features: {
      devInteractions: { enabled: false },
      resourceIndicators: {
        useGrantedResource: () => true,
        getResourceServerInfo: (_, audience) => ({ audience, scope: 'mcp', accessTokenFormat: 'jwt' }),
      },
    },
  });
  // Each test's gateway has a port of its own.
  made.Client.prototype.redirectUriAllowed = (uri) => ['127.0.0.1', 'localhost'].includes(new URL(uri).hostname);
  return made;
}

function profile(grantId) {
  const { user, groups } = logins.get(grantId);
  return { groups, preferred_username: user, email: `${user}@example.test`, email_verified: true };
}

async function route(request, response) {
  switch (request.url) {
    case '/test/rotate': provider = withNewKey(); return response.end();
    case '/test/down': down = true; return response.end();
    case '/test/up': down = false; return response.end();
    case '/test/key-fetches': return response.end(String(keyFetches));
    case '/jwks': keyFetches++;
  }
  if (down) return request.socket.destroy();
  if (request.url.startsWith('/interaction/')) return interact(request, response);
  return provider.callback()(request, response);
}

const form = `<!doctype html><title>Sign in</title><form method="post">
<label>User <input name="login" autofocus></label> <label>Groups <input name="groups"></label>
<label>Seconds ago <input name="age"></label> <label>Strength <input name="acr"></label> <button type="submit">Sign in</button></form>`;

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(form);

  const said = Object.fromEntries(new URLSearchParams(await text(request)));
  const grant = new provider.Grant({ accountId: said.login, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, 'mcp');
  const grantId = await grant.save();
  const login = {
    user: said.login, groups: said.groups?.split(',').map((group) => group.trim()).filter(Boolean) ?? [],
    signedIn: now() - Number(said.age ?? 0), acr: said.acr || 'password',
    lifetime: Number(said.lifetime) || 3600, wait: Number(said.wait ?? 0),
  };
  logins.set(grantId, login);
  return provider.interactionFinished(request, response, {
    login: { accountId: login.user, ts: login.signedIn, acr: login.acr, amr: ['pwd'] }, consent: { grantId },
  });
}

process.stdin.on('end', () => process.exit()).resume();
console.log(`issuer ${issuer}`);
