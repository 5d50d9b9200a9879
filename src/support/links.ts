export const taskPath = (task: string): string => `/tasks/${encodeURIComponent(task)}`;

export function rulePath(task: string, rule: string, group?: string | null): string {
  return `${taskPath(task)}/rules/${encodeURIComponent(rule)}${group ? `?group=${encodeURIComponent(group)}` : ''}`;
}
