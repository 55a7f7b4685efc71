// Gives a script its console. The value is the engine's `follow` function.
(() => {
  const print = globalThis.print;
  const { stringify } = JSON;

  // Like JSON, but nothing is dropped or changed: undefined, NaN, maps, cycles.
  function inspect(value, parents) {
    if (typeof value === "string") return stringify(value);
    if (typeof value === "function") return `[Function ${value.name}]`;
    if (typeof value !== "object" || value === null) return String(value);
    if (parents.includes(value)) return "[Circular]";
    if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
    if (value instanceof Error || value instanceof RegExp) return String(value);
    const inner = (item) => inspect(item, [...parents, value]);
    const list = (items) => `[${Array.from(items, inner).join(",")}]`;
    if (value instanceof Map) return `Map ${list(value)}`;
    if (value instanceof Set) return `Set ${list(value)}`;
    if (Array.isArray(value) || ArrayBuffer.isView(value)) return list(value);
    return `{${Object.entries(value).map(([key, item]) => `${stringify(key)}:${inner(item)}`).join(",")}}`;
  }

  const show = (value) => (typeof value === "string" ? value : inspect(value, []));
  const log = (...values) => void print(values.map(show).join(" "));
  globalThis.print = log;
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  // Loads the time zone while files can still be opened.
  new Date().getTimezoneOffset();

  return (promise) => {
    let ending = () => {
      throw "a promise that never settles: there are no timers and no I/O to wait for";
    };
    promise.then((result) => result.value).then(
      (value) => (ending = () => value === undefined || log(value)),
      (thrown) => (ending = () => {
        throw thrown instanceof Error ? thrown : show(thrown);
      }),
    );
    return () => ending();
  };
})();
