import './agents.css';
import { Route, Switch } from 'wouter';
import { RoleGate } from '../session/identity';
import { NotFound } from '../ui/states';
import { AgentList } from './agent-list';
import { AgentPage } from './agent-page';
import { BlockList } from './blocks/block-list';
import { BlockPage } from './blocks/block-page';

export default function Agents() {
  return (
    <Switch>
      <Route path="/agents" component={AgentList} />
      <Route path="/agents/blocks" component={BlockList} />
      <Route path="/agents/blocks/new">
        <RoleGate need="editor">
          <BlockPage />
        </RoleGate>
      </Route>
      <Route path="/agents/blocks/:id/:tab?">
        {({ id, tab }) => <BlockPage key={id} id={id} tab={tab} />}
      </Route>
      <Route path="/agents/:id/:tab?">{({ id, tab }) => <AgentPage key={id} id={id} tab={tab} />}</Route>
      <Route>
        <NotFound />
      </Route>
    </Switch>
  );
}
