import './skills.css';
import { lazy } from 'react';
import { Route, Switch } from 'wouter';
import { RoleGate } from '../session/identity';
import { NotFound } from '../ui/states';
import { SkillList } from './list/skill-list';

const SkillPage = lazy(() => import('./skill-page'));

export default function Skills() {
  return (
    <Switch>
      <Route path="/skills" component={SkillList} />
      <Route path="/skills/new/:tab?">
        {({ tab }) => (
          <RoleGate need="editor">
            <SkillPage tab={tab} />
          </RoleGate>
        )}
      </Route>
      <Route path="/skills/:id/:tab?">{({ id, tab }) => <SkillPage key={id} id={id} tab={tab} />}</Route>
      <Route>
        <NotFound />
      </Route>
    </Switch>
  );
}
