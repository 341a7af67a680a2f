import { describeRule, type Route, type RouteRule } from '../../network/routes.js';
import { kubectl } from '../../report/kubectl.js';
import type { Unchecked } from '../../report/report.js';
import { kindRef, type Phrase, text } from '../../report/text.js';

/** Not every controller writes an address, so the lack of one proves no fault, and leaves the verdict alone. */
export function addressDoubt(route: Route): Unchecked<Phrase> | undefined {
  if (!('className' in route) || route.hasAddress) return undefined;
  return {
    what: text`whether a controller serves ${kindRef(route)}`,
    why: "it has no address, and no recent event says why; read its controller's log",
  };
}

export function backendDoubt(used: RouteRule): Unchecked<Phrase> | undefined {
  if (!used.rule.isUnfollowed) return undefined;
  return {
    what: text`where ${describeRule(used)} leads`,
    why: text`its backend is not a Service that I can follow; see: ${kubectl('describe', used.route)}`,
  };
}
