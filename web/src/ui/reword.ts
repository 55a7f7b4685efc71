/** Albert's messages also go to the model and the terminal. These are their words for someone at this page. */
const rewordings: [RegExp, string][] = [
  [/^The owner (stopped the turn|said no)\./, "You $1."],
  [/^cannot undo \w+: conflict: /, "Cannot undo: "],
  [/^(conflict|refused): /, ""],
  [/store the key with `albert secret set (model-api-key)`/, "store the key as `$1` on the Secrets page"],
  [/raise context_tokens if/, "raise the context size under Settings if"],
];

export const reword = (text: string) => rewordings.reduce((text, [from, to]) => text.replace(from, to), text);
