import { followSteps } from '../helpers/table-keepers-daemon.js';
import { IN_FOLDER, sequences } from '../helpers/table-keepers.js';

const files = Object.fromEntries(Object.keys(IN_FOLDER.spellings).map((name) => [name, 'id,shown\n1,cell\n']));

test.each(sequences(IN_FOLDER, 4))('a daemon gives files to teams as the manual says, in sequence %#', ({ steps }) =>
  followSteps(steps, IN_FOLDER, { type: 'files', path: '.' }, files),
);
