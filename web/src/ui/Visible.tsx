// The last two are drawn as nothing and count as no space, so they could pad a line until it wraps.
const unseen = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Variation_Selector}\p{Default_Ignorable_Code_Point}\u2800\u{1d159}]/gu;

const kept = {
  line: "",
  text: "\n\t",
  // Emoji and many scripts need their joiners.
  prose: "\n\t\u200c\u200d\ufe0f\u2800",
};

/** Spells out every character that could reorder a line or hide from a reader. */
export function spell(text: string, as: keyof typeof kept = "line") {
  return text.replace(unseen, (character) => {
    if (kept[as].includes(character)) return character;
    if (character === "\n") return "↵";
    return `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** A path, address or command, whole and in the order of its characters, whatever their script. */
export function Exact({ text, as = "line" }: { text: string; as?: "line" | "text" }) {
  return (
    <bdo dir="ltr" className="exact">
      {spell(text, as)}
    </bdo>
  );
}
