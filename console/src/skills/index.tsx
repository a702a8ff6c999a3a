import { Page } from '../ui/page';

export default function View() {
  return <Page title="Skills" />;
}
