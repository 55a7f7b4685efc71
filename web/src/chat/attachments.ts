import { call } from "../api/client";
import { type Attachment, routes } from "../api/schema";
import { bytes } from "../ui/format";

const largest = 8 << 20;

function isDocument(name: string, data: Uint8Array) {
  return /\.(pdf|docx?|xlsx?)$/i.test(name) || String.fromCharCode(...data.subarray(0, 5)) === "%PDF-";
}

function toBase64(data: Uint8Array) {
  let binary = "";
  for (let at = 0; at < data.length; at += 8192) binary += String.fromCharCode(...data.subarray(at, at + 8192));
  return btoa(binary);
}

/** Reads a document, or a text file as people save it: UTF-8, or UTF-16 with a byte order mark. */
export async function readAttachment(file: File): Promise<Attachment> {
  const refusal = (why: string) =>
    new Error(`“${file.name}” ${why}. Put it in a workspace and ask Albert to read it there.`);
  if (file.size > largest) throw refusal(`is over ${bytes(largest)}`);
  const data = new Uint8Array(await file.arrayBuffer());
  if (isDocument(file.name, data)) return call(routes.readDocument, { name: file.name, base64: toBase64(data) });
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[data.subarray(0, 2).join()] ?? "utf-8";
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(data);
  } catch {
    throw refusal("is not Unicode text");
  }
  if (text.includes("\0")) throw refusal("is not text");
  return { name: file.name, text: text.replaceAll("\r\n", "\n") };
}
