// Reports what a router learns about speech, from inside a real component.

import { silent } from "./.greenroom/sdk/js/greenroom.js";
import { medium, wakeVariants } from "./.greenroom/sdk/js/hearing.js";

/** @import { Route } from "./.greenroom/sdk/js/types.js" */

/** @type {Route<unknown>} */
export function route(call, { candidates }) {
  return candidates.map(({ bot }) => silent(`${medium()} [${wakeVariants(bot).join(", ")}]`));
}
