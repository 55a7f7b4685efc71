import { call } from "../api/client";
import { routes } from "../api/schema";
import { navigate } from "../shell/router";
import { readDraft, useDraft, writeDraft } from "../ui/draft";

/** Unsaved text, with the constitution that it began from. */
type Draft = { base: string; text: string } | null;

export const useConstitutionDraft = () => useDraft<Draft>("constitution", null);

/** Opens the editor with one more rule at the end. Only the owner saves it. */
export async function openWithRule(rule: string) {
  const { text: saved } = await call(routes.getConstitution, {});
  const { base, text } = readDraft<Draft>("constitution") ?? { base: saved, text: saved };
  writeDraft("constitution", { base, text: text + rule });
  navigate("/constitution/end");
}
