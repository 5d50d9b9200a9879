import { clientOf } from './project.js';

/** A client with a token of its own. `status` and `answer` give what it is told, also when that is a refusal. */
export async function tokenClient(daemon, name: string, role: string, groups: string[] = []) {
  const client = clientOf(daemon.url, (await daemon.post('/api/tokens', { name, role, groups })).token);
  async function answer(method: string, path: string, body?) {
    const response = await (method === 'GET' ? client.request(path) : client.send(method, path, body));
    return `${response.status} ${await response.text()}`;
  }
  return {
    ...client,
    answer,
    /** Creates a definition, or saves over its last version. */
    async save(section: string, name: string, body, more = {}) {
      const path = `/api/definitions/${section}/${name}`;
      const { version = 0 } = await (await client.request(path)).json();
      return answer('PUT', path, { body, basedOn: version, ...more });
    },
  };
}
