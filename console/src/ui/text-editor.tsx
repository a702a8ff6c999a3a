import { lazy, Suspense } from 'react';
import type { TextEditorProps } from './code-mirror';
import { Loading } from './states';

const CodeMirror = lazy(() => import('./code-mirror'));

/** A Markdown editor. Its code loads when one is first shown. */
export function TextEditor(props: TextEditorProps) {
  return (
    <Suspense
      fallback={
        <div className="text-editor">
          <Loading />
        </div>
      }
    >
      <CodeMirror {...props} />
    </Suspense>
  );
}
