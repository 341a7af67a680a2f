import type { Meta } from '../cluster/objects/meta.js';
import { Examination, type ExaminationOptions } from '../engine/examination.js';
import type { Draft } from '../report/draft.js';
import type { Finding, FindingId } from '../report/finding.js';
import type { Phrase } from '../report/text.js';
import type { Request } from '../request/request.js';
export interface AnswerOptions extends ExaminationOptions {
  /** Whether to fill in `placements`, which only JSON shows. */
  placements?: boolean;
}

/** One request being answered. */
export class CommandContext extends Examination {
  readonly request: Request;
  readonly options: AnswerOptions;
  /** Remarks on how the request was understood. */
  readonly notes: Phrase[] = [];

  constructor(request: Request, options: AnswerOptions) {
    super(options, request.namespace);
    this.request = request;
    this.options = options;
  }

  /** What `why` would find on these objects, kept to some ids. The gaps of the other checks are no concern here. */
  async only(objects: readonly Meta[], isWanted: (id: FindingId) => boolean): Promise<Finding[]> {
    const apart = new Examination(this.options, this.request.namespace);
    return (await apart.check(await apart.suspects(objects))).filter(({ id }) => isWanted(id));
  }
}

/** A command chooses what to examine, and says how its answer reads when nothing is wrong. */
export type Preset = (command: CommandContext) => Promise<Draft>;
