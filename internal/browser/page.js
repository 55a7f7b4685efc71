// Runs in a frame, apart from the page's own scripts.
({ action, target, text, room }) => {
  const maxListed = 200;
  const maxOptions = 60;
  const fields = "input:not([type=hidden]),textarea,select,[contenteditable=''],[contenteditable=true]";
  const buttons = "button,summary,[onclick],[role=button],[role=tab],[role=option],[role=checkbox],[role=radio],[role=menuitem]";
  const tidy = (words) => (words ?? "").replace(/\s+/g, " ").trim().slice(0, 80).trim();
  const fold = (words) => tidy(words).toLowerCase();
  const shown = (element) => element.checkVisibility({ visibilityProperty: true });
  const isToggle = (element) => element.matches("input[type=checkbox],input[type=radio]");
  const isPushed = (element) => element.matches("input[type=submit],input[type=button],input[type=reset],input[type=image]");

  function childrenOf(node) {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes;
  }

  // walk gives the displayed nodes in order, and the name of each element as it ends.
  function* walk() {
    const stack = [document.documentElement];
    while (stack.length > 0) {
      const node = stack.pop();
      if (typeof node === "string" || node instanceof Text) yield node;
      if (!(node instanceof Element)) continue;
      if (getComputedStyle(node).display === "none" && !isToggle(node)) continue;
      yield node;
      stack.push(node.localName);
      const children = childrenOf(node);
      for (let i = children.length - 1; i >= 0; i--) stack.push(children[i]);
    }
  }

  function markup() {
    const quote = (words) => words.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    let html = `<html><title>${quote(tidy(document.title))}</title>`;
    for (const node of walk()) {
      if (typeof node === "string") html += node === "br" ? "" : `</${node}>`;
      else if (node instanceof Text) html += quote(node.data);
      else if (node instanceof HTMLAnchorElement) html += `<a href="${quote(node.href)}">`;
      else html += `<${node.localName}>`;
      if (html.length > room) break;
    }
    return html.slice(0, room + 1);
  }

  function labelOf(element) {
    const label = element.labels?.[0];
    const inner = label?.contains(element) ? element.innerText : "";
    const named = element.getRootNode().getElementById(element.getAttribute("aria-labelledby"));
    const own = isPushed(element) ? element.value || element.alt : !element.matches(fields) && element.innerText;
    const attributes = ["aria-label", "placeholder", "title", "name", "id"].map((name) => element.getAttribute(name));
    const candidates = [own || "", label?.innerText.replace(inner, ""), named?.innerText, ...attributes, element.type, element.localName];
    return candidates.map(tidy).find(Boolean);
  }

  // controls names each one by its label. Links come last, and a repeated label gets a number.
  function controls() {
    const elements = [...walk()].filter((node) => node instanceof HTMLElement && node.matches(`${fields},${buttons},a[href]`));
    // A styled checkbox often hides behind its label.
    const usable = elements.filter((element) => shown(element) || (isToggle(element) && [...element.labels].some(shown)));
    const isLink = (element) => Number(element.localName === "a");
    const counts = new Map();
    return usable
      .sort((a, b) => isLink(a) - isLink(b))
      .map((element) => {
        const label = labelOf(element).slice(0, 70).trim();
        const count = (counts.get(fold(label)) ?? 0) + 1;
        counts.set(fold(label), count);
        return { element, name: count > 1 ? `${label} (${count})` : label };
      });
  }

  function actionFor(element) {
    if (element instanceof HTMLSelectElement) return "select";
    return element.matches(fields) && !isToggle(element) && !isPushed(element) ? "fill" : "click";
  }

  function describe({ element, name }) {
    const facts = [element.type || element.localName];
    for (const state of ["required", "checked", "disabled"]) if (element[state]) facts.push(state);
    if (element.matches(fields) && !isToggle(element) && !isPushed(element) && element.value && element.type !== "password")
      facts.push(`holds ${tidy(element.value)}`);
    if (element.value && element.validationMessage) facts.push(`invalid: ${tidy(element.validationMessage)}`);
    if (element.options) facts.push(`options: ${[...element.options].slice(0, maxOptions).map((option) => tidy(option.label)).join(" | ")}`);
    if (element.form && element.type === "submit") {
      const to = element.getAttribute("formaction") ?? Element.prototype.getAttribute.call(element.form, "action") ?? "";
      facts.push(`sends to ${URL.parse(to, document.baseURI)?.host}`);
    }
    return `${actionFor(element)} "${name}" (${facts.join("; ")})`;
  }

  function find() {
    const all = controls();
    const byName = all.find(({ name }) => fold(name) === fold(target));
    const byAttribute = all.filter(({ element }) => element.getAttribute("name") === target || element.id === target);
    // "Name" means "Name *" or "Name:", unless it could mean two.
    const bare = (words) => fold(words).replace(/^[*\s]+|[*:\s]+$/g, "");
    const byBareName = all.filter(({ name }) => bare(target) !== "" && bare(name) === bare(target));
    return (byName ?? [byAttribute, byBareName].find((matches) => matches.length === 1)?.[0])?.element;
  }

  function announce(element) {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  function fill(element) {
    if (element.type === "file") return "kind";
    if (element.maxLength >= 0 && text.length > element.maxLength) return "value";
    element.focus();
    if (element.isContentEditable) element.innerText = text;
    else {
      element.value = text;
      if (element.value.toLowerCase() !== text.replace(/\r\n?/g, "\n").toLowerCase()) return "value";
    }
    announce(element);
    return "done";
  }

  function select(element) {
    const options = [...element.options].filter((option) => !option.disabled);
    const option = options.find(({ label }) => fold(label) === fold(text)) ?? options.find(({ value }) => value === text);
    if (!option) return "option";
    option.selected = true;
    announce(element);
    return "done";
  }

  function click(element) {
    // There is only this tab.
    for (const opener of [element, element.form])
      if (opener?.matches("[target=_blank i]")) opener.setAttribute("target", "_self");
    let invalid = false;
    const onInvalid = () => {
      invalid = true;
    };
    element.form?.addEventListener("invalid", onInvalid, true);
    element.focus();
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"])
      element.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true, pointerType: "mouse" }));
    element.click();
    element.form?.removeEventListener("invalid", onInvalid, true);
    return invalid ? "invalid" : "done";
  }

  if (action === "text") return (document.body?.innerText ?? "").slice(0, room);
  if (action === "read") {
    const html = markup();
    if (html.length > room) return { html };
    const listed = controls().filter(({ element }) => element.localName !== "a");
    return { html, controls: listed.slice(0, maxListed).map(describe).join("\n") };
  }
  const element = find();
  if (!element) return "missing";
  if (action === "find") return "found";
  if (action !== "click" && action !== actionFor(element)) return "kind";
  if (element.matches(":disabled") || (action === "fill" && element.readOnly)) return "disabled";
  return { fill, select, click }[action](element);
}
