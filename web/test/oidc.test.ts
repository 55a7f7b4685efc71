import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { click, sees, test, visit } from "./rig";
import type { Albert } from "./rig/albert";
import { listen } from "./rig/listen";

const clientSecret = "decoy-client-secret-81c4";

/** Runs a real issuer, which signs in whichever account the test names, and points Albert at it. */
async function startIssuer(albert: Albert) {
  const origin = new URL(await albert.link()).origin;
  const state = { origin, account: "owner", requests: [] as URL[] };
  const server = await listen(async (request, response) => {
    state.requests.push(new URL(request.url ?? "", server.url));
    if (!request.url?.startsWith("/interaction/")) return provider.callback()(request, response);
    const grant = new provider.Grant({ accountId: state.account, clientId: "albert" });
    grant.addOIDCScope("openid");
    await provider.interactionFinished(request, response, {
      login: { accountId: state.account },
      consent: { grantId: await grant.save() },
    });
  });
  onTestFinished(server.close);
  const provider: Provider = new Provider(server.url, {
    clients: [{ client_id: "albert", client_secret: clientSecret, redirect_uris: [`${origin}/login/callback`] }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["decoy"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
  });
  await albert.feed(clientSecret, "secret", "set", "oidc-client-secret");
  await albert.reseal("config.toml", (text) =>
    text
      .replace("port = 0", `port = ${new URL(origin).port}`)
      .replace('issuer = ""', `issuer = "${server.url}"`)
      .replace('client_id = ""', 'client_id = "albert"')
      .replace('subject = ""', 'subject = "owner"'),
  );
  return state;
}

const logIn = (page: Page) => page.getByRole("button", { name: /Log in with 127/ }).click();

test("the owner logs in through the issuer, freshly, and its keys are fetched once", async ({ albert, visitor }) => {
  const issuer = await startIssuer(albert);
  await visitor.goto(`${issuer.origin}/settings`);
  await logIn(visitor);
  await visitor.getByLabel("Steps a turn").fill("9");
  expect(visitor.url()).toBe(`${issuer.origin}/settings`);
  await click(visitor, "Save");
  await sees(visitor, "Saved, sealed and in force.");
  await click(visitor, "Log out");
  await logIn(visitor);
  await visit(visitor, "Audit log");
  await sees(visitor, "a browser logged in through 127.0.0.1");
  expect(issuer.requests.filter(({ pathname }) => pathname === "/jwks")).toHaveLength(1);
});

test("another subject, a wrong secret, state or nonce, and another tab's answer are all refused", async ({
  albert,
  visitor,
}) => {
  const issuer = await startIssuer(albert);
  async function refused(why: string) {
    await visitor.context().clearCookies();
    await visitor.goto(issuer.origin);
    await logIn(visitor);
    await sees(visitor, why);
    expect(await visitor.evaluate(() => localStorage.length)).toBe(0);
  }
  const alter = (change: (start: { url: string; ticket: string }) => object) =>
    visitor.route(
      "**/oidc/begin",
      async (route) => route.fulfill({ json: change(await (await route.fetch()).json()) }),
      { times: 1 },
    );

  await alter((start) => ({ ...start, url: start.url.replace("state=", "state=x") }));
  await refused("not begun in this tab");
  await alter((start) => ({ ...start, url: start.url.replace("nonce=", "nonce=x") }));
  await refused("belongs to another login");
  await alter((start) => ({ ...start, ticket: "" }));
  await refused("not begun in this tab");
  issuer.account = "stranger";
  await refused('"stranger" is not the owner');
  issuer.account = "owner";
  await albert.feed("another-decoy-secret", "secret", "set", "oidc-client-secret");
  await refused("invalid_client");
});
