import { get, isRefusal, send } from "../api.js";
import { editor } from "../editor.js";
import { ago, panel } from "../widgets.js";

const ROUTE = "documents/rules";

/** @param {Revision} revision */
const stored = ({ text, version, updated }) => ({ text, version, note: [`version ${version}, saved `, ago(updated)] });

/** @template T @param {T} absent */
const unlessMissing = (absent) => (/** @type {unknown} */ error) =>
  isRefusal(error, 404) ? absent : Promise.reject(error);

/** @type {Page} */
export default function rules(view) {
  const draw = editor(view, {
    name: "rules",
    placeholder: "There are no rules yet. For example: Keep replies short, and say so when you do not know.",
    read: () => get(ROUTE).then(stored, unlessMissing({ text: "", version: 0 })),
    write: ({ text, version }) => send("PUT", ROUTE, { text, if_version: version, actor: "dashboard" }).then(stored),
    history: () => get(ROUTE, { history: "true" }).catch(unlessMissing({ items: [] })),
  });
  return () => panel(null, null, draw());
}
