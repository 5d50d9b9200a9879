import { FLOW_LIFE, flowOf, type Flow } from '../../auth/oidc/flow.js';
import type { VisitorRequest } from '../../auth/roles.js';
import { textOf } from '../../support/input.js';
import { cookieFor } from './cookies.js';
import { returnAddress } from './provider-links.js';

const PREFIX = 'assay_flow_';
// Each tab may have one going. Without a limit, they would outgrow the headers that a proxy takes.
const MOST_FLOWS = 4;

const nameOf = ({ state }: Flow): string => PREFIX + state.slice(0, 8);

const flowsOf = ({ cookies }: VisitorRequest): Flow[] =>
  Object.entries(cookies).flatMap(([name, ticket]) => (name.startsWith(PREFIX) ? flowOf(textOf(ticket)) : []));

export const returnsByHttps = (request: VisitorRequest): boolean => returnAddress(request).startsWith('https:');

export function keepFlow(request: VisitorRequest, flow: Flow): void {
  const newestFirst = flowsOf(request).reverse();
  for (const old of newestFirst.slice(MOST_FLOWS - 1)) request.res?.clearCookie(nameOf(old));
  request.res?.cookie(nameOf(flow), flow.ticket, cookieFor(request, FLOW_LIFE, returnsByHttps(request)));
}

export function takeFlow(request: VisitorRequest, state: unknown): Flow | undefined {
  const flow = flowsOf(request).find((one) => one.state === state);
  if (flow) request.res?.clearCookie(nameOf(flow));
  return flow;
}
