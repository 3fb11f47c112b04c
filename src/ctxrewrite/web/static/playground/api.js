// Calls to the service, and what to tell a person when one fails.

const TOO_SLOW = ["No answer came in time.", "The model is slow or stuck. Try again, or shorten the text."];
const UNREACHABLE = ["The server cannot be reached.", "Check your connection, and that it is still running."];
const OF_THE_SERVICE = {
  400: ["The server cannot use this request.", "Check the text and the style."],
  403: ["The server does not answer at this address.", "Open it as localhost, or have it started with a token."],
  413: ["That is too much text at once.", "Shorten the text, or what came before."],
  429: ["The server is busy.", "Other requests are waiting. Try again in a few seconds."],
  503: ["The model is not working.", "Try again in a little while, or tell whoever runs the server."],
  504: TOO_SLOW,
};
const OF_A_PROXY = { 413: OF_THE_SERVICE[413], 429: OF_THE_SERVICE[429], 502: UNREACHABLE, 504: TOO_SLOW };
// The service keeps its own deadline. This margin is for a network that swallows its reply.
const SPARE_SECONDS = 15;

export class Failure extends Error {
  constructor([summary, advice], { detail = "", needsToken = false, isCancelled = false } = {}) {
    super(summary);
    Object.assign(this, { advice, detail, needsToken, isCancelled });
  }
}

export class Api {
  settings = null;
  #token;

  /** `token` is a function, so that a second try sends what has been typed since the first. */
  constructor(token) {
    this.#token = token;
  }

  /** Returns the styles. */
  async connect(signal) {
    const [settings, styles] = await Promise.all(
      ["settings", "styles"].map((route) => this.call(route, undefined, signal)),
    );
    this.settings = settings;
    return styles;
  }

  async call(route, body, signal = new AbortController().signal) {
    const token = this.#token();
    const headers = { "Content-Type": "application/json" };
    if (token) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
    const seconds = (body ? (this.settings.deadline ?? 1e6) : 0) + SPARE_SECONDS;
    let response, text;
    try {
      response = await fetch(`v1/${route}`, {
        method: body ? "POST" : "GET",
        headers,
        body: JSON.stringify(body),
        signal: AbortSignal.any([signal, AbortSignal.timeout(seconds * 1000)]),
      });
      text = await response.text();
    } catch (error) {
      if (signal.aborted) throw new Failure(["Cancelled.", ""], { isCancelled: true });
      throw new Failure(error.name === "TimeoutError" ? TOO_SLOW : UNREACHABLE);
    }
    return replyIn(response.status, parsed(text), token);
  }

  /** For a POSIX shell. It names the token's variable, and never holds the token. */
  command(route, body) {
    const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
    return [
      `curl ${quoted(new URL(`v1/${route}`, document.baseURI).href)}`,
      ...(this.#token() ? ['-H "Authorization: Bearer $CTXREWRITE_TOKEN"'] : []),
      `--json ${quoted(JSON.stringify(body))}`,
    ].join(" \\\n  ");
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null; // A proxy's own page.
  }
}

function replyIn(status, reply, token) {
  if (reply && (status === 200 || (status === 422 && reply.status))) return reply;
  const isOurs = typeof reply?.error === "string";
  if (isOurs && status === 401) {
    const summary = token ? "That token is wrong." : "This server needs a token.";
    throw new Failure([summary, "Whoever runs the server has it."], { needsToken: true });
  }
  const known = (isOurs ? OF_THE_SERVICE : OF_A_PROXY)[status];
  const detail = `HTTP ${status}${isOurs ? `: ${reply.error}` : ", with a body that is not the service's"}`;
  throw new Failure(known ?? ["The server did not answer properly.", "Try again in a little while."], { detail });
}
