import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

const components: Components = {
  a: ({ href = '', children }) =>
    /^(https?:\/\/|mailto:)/i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      <span title={href}>{children}</span>
    ),
  img: ({ alt }) => <span className="muted">[Image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => <span>{checked ? '☑' : '☐'}</span>,
};

/** A user's Markdown, inert: HTML shows as text, images do not load, and only web and mail links are links. */
export function Markdown({ children }: { children: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {children}
      </ReactMarkdown>
    </div>
  );
}
