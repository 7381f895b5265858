import { useEffect } from "react";
import { nodePath, scopeOf, useApi } from "../api/queries";
import type { Details } from "../api/types";
import { isFold } from "../model/fold";
import type { Picture } from "../model/picture";
import { go, useView } from "../shell/navigation";

/** A link may give a node's name, or the id that it had before it was joined to another. Cards go by today's id. */
export function useIdInUrl(part: "focus" | "node", picture: Picture | undefined) {
  const view = useView();
  const given = view[part];
  const enabled = !!given && !isFold(given) && !!picture && !picture.nodes.some(({ id }) => id === given);
  const id = useApi<Details>(nodePath(given), scopeOf(view), { enabled }).data?.id;
  useEffect(() => {
    if (id && id !== given) go({ [part]: id }, { replace: true });
  }, [part, given, id]);
}
