import type { Approval } from "../api/schema";
import { Labels } from "../ui/Badge";
import { Fact } from "../ui/Facts";
import { Paged } from "../ui/Paged";
import { Exact, spell } from "../ui/Visible";

/** What a call would really reach, as code has resolved it. */
export function Effects({ card }: { card: Approval }) {
  const effects = {
    "Sends to": card.destinations,
    "Uses keys": card.credentials,
    Deletes: card.deletes,
    Writes: card.writes,
    Reads: card.reads,
  };
  return (
    <dl className="facts">
      {Object.entries(effects).map(
        ([name, items]) =>
          !!items?.length && (
            <Fact key={name} name={name}>
              <Paged items={items} step={100}>
                {(item) => (
                  <div key={item}>
                    <Exact text={item} />
                  </div>
                )}
              </Paged>
            </Fact>
          ),
      )}
      {card.details?.map(({ name, text }) => (
        <Fact key={name + text} name={spell(name)}>
          <Exact text={text} as="text" />
        </Fact>
      ))}
      {card.labels.length > 0 && (
        <Fact name="This chat is">
          <Labels labels={card.labels} />
        </Fact>
      )}
    </dl>
  );
}
