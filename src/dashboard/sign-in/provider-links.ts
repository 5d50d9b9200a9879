import type { VisitorRequest } from '../../auth/roles.js';

export const OIDC_PATH = 'sign-in/oidc';

/** The provider takes only an address that is registered there, so the one that the browser used is safe to name. */
export function returnAddress({ snapshot, protocol, host }: VisitorRequest): string {
  return `${snapshot.config.root.dashboardUrl ? snapshot.baseUrl : `${protocol}://${host}`}/${OIDC_PATH}/callback`;
}

interface ProviderLink {
  label: string;
  href: string;
}

/**
 * A link, because the policy of the pages lets no form lead to another site. It names the host that the provider will
 * send the browser back to, since only that one gets the cookie.
 */
export function providerLink({ snapshot }: VisitorRequest, next = '/', isFresh = false): ProviderLink | undefined {
  const { signIn, dashboardUrl } = snapshot.config.root;
  const query = new URLSearchParams({ next, ...(isFresh && { fresh: '1' }) });
  const href = `${dashboardUrl ? snapshot.baseUrl : ''}/${OIDC_PATH}/start?${String(query)}`;
  return signIn && { label: signIn.oidc.label, href };
}
