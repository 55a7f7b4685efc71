import { useQuery } from "@tanstack/react-query";
import type { ComponentType } from "react";
import { Loaded } from "../ui/Page";

type Props = { id: string };

/** A page whose code is fetched at its first visit. React's own lazy would hold it back for 300 ms. */
export function later<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, ComponentType<Props>>>,
  name: Name,
) {
  const queryFn = () =>
    load().then(
      (module) => ({ View: module[name] as ComponentType<Props> }),
      () => Promise.reject(new Error("This page could not be loaded. Reload the tab once Albert is running.")),
    );
  return function Later({ id }: Props) {
    const code = useQuery({ queryKey: ["code", name], queryFn, staleTime: "static", gcTime: Infinity });
    return <Loaded query={code}>{({ View }) => <View id={id} />}</Loaded>;
  };
}
