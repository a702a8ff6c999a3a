import { llm } from '@livekit/agents';
import type { Link } from './link.js';

/** Holds a name without declaring a function. `Link.ownTools` keeps it from the model. */
class ReservedName extends llm.ProviderTool {}

/**
 * LiveKit prunes from history the calls and results of any tool that the agent lacks, and a result may be a
 * playbook. So the agent always has every name. As a toolset, this also hears when the agent starts and stops.
 */
export class ReservedNames extends llm.Toolset {
  readonly #link: Link;

  constructor(link: Link) {
    super({ id: 'skillcue', tools: [...link.names].map((id) => new ReservedName({ id })) });
    this.#link = link;
  }

  override async setup(): Promise<void> {
    this.#link.attach();
  }

  override async aclose(): Promise<void> {
    this.#link.detach();
  }
}
