import { RepositoryOf } from '../../store/repository.js';
import { StoredSample } from './entities.js';

export class SampleRepository extends RepositoryOf(StoredSample) {}
