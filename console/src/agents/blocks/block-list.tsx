import { Plus, TextQuote } from 'lucide-react';
import { promptBlockRoutes } from '#protocol/routes/prompt-block-routes';
import { Can } from '../../session/identity';
import { LinkButton } from '../../ui/button';
import { Empty } from '../../ui/states';
import { RecordList } from '../record-list';

export function BlockList() {
  return (
    <RecordList
      kind="block"
      routes={promptBlockRoutes}
      actions={
        <Can need={promptBlockRoutes.create}>
          <LinkButton variant="primary" icon={Plus} href="/agents/blocks/new">
            New prompt block
          </LinkButton>
        </Can>
      }
      empty={
        <Empty icon={TextQuote} title="No prompt blocks yet">
          A prompt block is text that several agents share, such as your tone of voice.
        </Empty>
      }
    />
  );
}
