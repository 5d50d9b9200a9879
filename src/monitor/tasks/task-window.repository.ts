import { MoreThanOrEqual } from 'typeorm';
import { RepositoryOf } from '../../store/repository.js';
import { TaskWindow } from './entities.js';
export class TaskWindowRepository extends RepositoryOf(TaskWindow) {
  since(taskId: number, start: Date): Promise<TaskWindow[]> {
    return this.findBy({ taskId, start: MoreThanOrEqual(start) });
  }

  record(windows: Omit<TaskWindow, 'checks'>[]): Promise<void> {
    const merged = { checks: 'task_windows.checks + 1', rows: 'coalesce(excluded.rows, task_windows.rows)' };
    return this.upsertAll(
      windows.map((window) => ({ ...window, checks: 1 })),
      merged,
    );
  }
}
