import type { AuditEntry } from '../../auth/entities.js';

/**
 * What each request does, by the kind of thing. A page and the API share a line where their routes end alike.
 * `{name}` is a detail of the entry, and a part in brackets is left out if it lacks one.
 */
const DEEDS: Record<string, [route: RegExp, verbs: string, rest: string][]> = {
  Definitions: [
    [/ definitions\/:section\/(:name\/try|save try)$/, 'try/Tried', 'out the {section}[ {name}]'],
    [/ definitions\/:section\/save more$/, 'add/Added', 'empty rows to the form of the {section}[ {name}]'],
    [/^PUT definitions| definitions\/:section\/save/, 'save/Saved', 'the {section}[ {name}]'],
    [/^DELETE definitions| definitions\/:section\/delete/, 'delete/Deleted', 'the {section}[ {name}]'],
    [/ definitions\/:section(\/bulk)?$/, 'edit/Edited', 'several at once[: {names}][ ({edit})]'],
    [/changes\/:id\/revert/, 'revert/Reverted', 'the {section}[ {name}][ to change {id}]'],
    [/tables\/refresh/, 'ask/Asked', 'the sources for their tables'],
    [/coverage\/watch/, 'add/Added', 'the suggested task[ {name}]'],
    [/tables\/pick/, 'pick/Picked', 'a table for a new task'],
    [/\/apply$/, 'apply/Applied', 'the rule set[ {set}][ {name}] to tables'],
    [/\/suggestions$/, 'accept/Accepted', 'suggested rules[ for {task}][: {names}]'],
  ],
  Tasks: [
    [/:task\/run$| runs$/, 'run/Ran', '[the task {task}][the tasks {tasks}]'],
    [/windows\/check/, 'check/Checked', 'windows[ of {task}] again'],
    [/:task\/dismiss/, 'dismiss/Dismissed', 'the task[ {task}]'],
    [/:task\/profiles?$/, 'profile/Profiled', 'the task[ {task}]'],
    [/\/expected$/, 'change/Changed', 'whether a result[ of {rule}][ in {task}] is marked as expected'],
  ],
  Incidents: [
    [/\/acknowledge$/, 'acknowledge/Acknowledged', 'incident[ {id}]'],
    [/\/notes$/, 'add/Added', 'a note to incident[ {id}]'],
    [/\/silence$/, 'silence/Silenced', 'incident[ {id}][ until {until}][: {reason}]'],
    [/silences$/, 'silence/Silenced', 'the task[ {task}][ until {until}][: {reason}]'],
    [/silences\/:id/, 'end/Ended', 'a silence'],
  ],
  Violations: [
    [/violations.clusters/, 'tell/Told', 'rows apart[ for {rule}][ in {task}]'],
    [/violations.distinctions/, 'take/Took', 'back that some rows are not the same'],
    [/export\.sql|\/repair$/, 'download/Downloaded', 'the repair script[ of {rule}][ for {task}][, with {revealed}]'],
    [/violations.accept/, 'accept/Accepted', '{rows}[ of {rule}][ in {task}][ until {until}][: {reason}]'],
    [/violations.withdraw/, 'withdraw/Withdrew', 'the acceptance of {rows}[ of {rule}][ in {task}]'],
    [/violations.assign/, 'assign/Assigned', '{rows}[ of {rule}][ in {task}] to {to}'],
    [/violations.unassign/, 'unassign/Unassigned', '{rows}[ of {rule}][ in {task}]'],
    [/ violations/, 'change/Changed', '{rows}[ of {rule}][ in {task}]'],
  ],
  Deliveries: [
    [/deliveries\/replay/, 'replay/Replayed', 'the deliveries that were given up'],
    [/deliveries\/:id\/replay/, 'replay/Replayed', 'a delivery'],
    [/deliveries\/:id\/dismiss/, 'dismiss/Dismissed', 'a delivery'],
    [/actions\/:name\/test/, 'test/Tested', 'the action[ {name}]'],
  ],
  'Users and tokens': [
    [/ users$/, 'invite/Invited', '{name}[ as {role}][, in {groups}]'],
    [/users\/:name\/link/, 'make/Made', 'a password link for {name}'],
    [/^PUT users|\/role$/, 'change/Changed', 'the role of {name}[ to {role}][, in {groups}]'],
    [/ users\/:name/, 'remove/Removed', 'the user {name}'],
    [/ people\/:name\/sessions/, 'end/Ended', 'the sessions of {name}'],
    [/ tokens$/, 'create/Created', 'the token {name}[ as {role}][, in {groups}]'],
    [/ tokens\/:name/, 'revoke/Revoked', 'the token {name}'],
  ],
  'Sign-ins': [
    [/ sign-in\/oidc/, 'sign/Signed', 'in through the provider[ as {role}][ as {name}, whose groups give no role]'],
    [/ sign-in/, 'sign/Signed', 'in'],
    [/ sign-out/, 'sign/Signed', 'out'],
    [/ setup\//, 'set/Set', 'their password'],
    [/ account/, 'change/Changed', 'their password'],
  ],
  Store: [
    [/ backup/, 'take/Took', 'a backup'],
    [/ store\//, 'read/Read', 'the store for a command'],
  ],
};

const WITHOUT_DETAIL: Record<string, string> = { rows: 'rows', to: 'nobody', section: 'definition' };
const ALL = Object.entries(DEEDS).flatMap(([thing, deeds]) =>
  deeds.map(([route, verbs, rest]) => ({ thing, route, verbs, rest })),
);

export const THINGS = Object.keys(DEEDS);

function deedOf(action: string, intent?: string): (typeof ALL)[number] | undefined {
  const request = [action.replace(/ \/((api|system)\/)?/, ' '), intent].filter(Boolean).join(' ');
  return ALL.find(({ route }) => route.test(request));
}

export const thingOf = (action: string): string | undefined => deedOf(action)?.thing;

export function sentenceOf({ action, detail, status }: Pick<AuditEntry, 'action' | 'detail' | 'status'>): string {
  const { verbs = 'change/Changed', rest = 'something' } = deedOf(action, detail.intent) ?? deedOf(action) ?? {};
  const [infinitive, past] = verbs.split('/');
  // `ruleSets` as "rule set".
  const section = detail.section?.replace(/Sets$/, ' sets').replace(/s$/, '');
  const known: Record<string, string | undefined> = { ...detail, section };
  const words = rest
    .replace(/\[([^\]]*\{(\w+)\}[^\]]*)\]/g, (_, part: string, name: string) => (known[name] ? part : ''))
    .replace(/\{(\w+)\}/g, (_, name: string) => known[name] ?? WITHOUT_DETAIL[name] ?? 'without a name');
  return `${status >= 400 ? `Tried to ${infinitive}` : past} ${words || 'tasks'}`;
}
