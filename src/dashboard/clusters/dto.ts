import { PageQuery } from '../shell/dto.js';
import { Input, OptionalText } from '../shell/request.js';
import { idsOf } from '../violations/dto.js';

export class Split {
  @Input(idsOf, {
    type: [Number],
    required: true,
    description: 'The rows that are not the same as the rest. All of them, if no two are the same.',
  })
  ids!: number[];
  @Input(idsOf, {
    type: [Number],
    description: 'The rows that you saw. If the cluster has others by now, nothing is done.',
  })
  seen!: number[];
}

export class DistinctionQuery extends PageQuery {
  @OptionalText() task?: string;
  @OptionalText() rule?: string;
}
