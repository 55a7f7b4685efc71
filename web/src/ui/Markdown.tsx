import { memo, type ReactNode, useRef } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Boundary } from "./Boundary";
import { CopyButton } from "./CopyButton";
import { spell } from "./Visible";

/** Text that would freeze the page is shown unformatted. A paragraph's marks take quadratic time to pair up. */
function isTooCostly(text: string) {
  if (text.length > 100_000) return true;
  const marks = text.split("\n\n").map((paragraph) => paragraph.match(/[*_~[>]/g)?.length ?? 0);
  return marks.reduce((cost, count) => cost + count ** 2, 0) > 3000 ** 2;
}

/** A model's text. It loads nothing, its HTML stays text, and its links show where they lead. */
export const Markdown = memo(({ text }: { text: string }) => {
  const plain = () => <p className="wrap">{spell(text, "prose")}</p>;
  return (
    <div className="prose">
      {isTooCostly(text) ? (
        plain()
      ) : (
        <Boundary fallback={plain}>
          <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[() => spellTree]} components={components}>
            {text}
          </ReactMarkdown>
        </Boundary>
      )}
    </div>
  );
});

type Tree = { type: string; value?: string; children?: Tree[] };

/** Runs after parsing, since an entity such as &#x202e; can also make a hidden character. */
function spellTree(node: Tree) {
  if (node.value) node.value = spell(node.value.replaceAll("\r\n", "\n"), "prose");
  node.children?.forEach(spellTree);
}

const components: Components = {
  a: ({ href, children }) => <Address href={href} label={children} />,
  img: ({ src, alt }) => (
    <span className="muted">
      [image not loaded: <Address href={src} label={spell(alt ?? "")} />]
    </span>
  ),
  pre: ({ children }) => <CodeBlock>{children}</CodeBlock>,
  table: ({ children }) => (
    <div className="sideways">
      <table>{children}</table>
    </div>
  ),
};

/** Only the address itself is a link, written as the browser will read it. */
function Address({ href = "", label }: { href?: string; label: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href) || !URL.canParse(href)) return label;
  const url = new URL(href);
  // In https://bank.test@other.test the first name is only a disguise.
  url.username = url.password = "";
  const link = (
    <a href={url.href} target="_blank" rel="noopener noreferrer">
      {url.href}
    </a>
  );
  return !label || label === href ? (
    link
  ) : (
    <>
      {label} ({link})
    </>
  );
}

function CodeBlock({ children }: { children: ReactNode }) {
  const block = useRef<HTMLPreElement>(null);
  return (
    <div className="code">
      <pre ref={block}>{children}</pre>
      <CopyButton label="Copy the code" text={() => block.current?.textContent?.trimEnd() ?? ""} />
    </div>
  );
}
