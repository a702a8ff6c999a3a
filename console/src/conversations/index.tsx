import './conversations.css';
import { Route, Switch } from 'wouter';
import { NotFound } from '../ui/states';
import { ConversationList } from './conversation-list';
import { ConversationPage } from './conversation-page';

export default function Conversations() {
  return (
    <Switch>
      <Route path="/conversations" component={ConversationList} />
      <Route path="/conversations/:id">{({ id }) => <ConversationPage key={id} id={id} />}</Route>
      <Route>
        <NotFound />
      </Route>
    </Switch>
  );
}
