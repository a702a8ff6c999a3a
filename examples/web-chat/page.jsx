import { useChat } from '@ai-sdk/react';
import { createRoot } from 'react-dom/client';

function Support({ id, history }) {
  const { messages, sendMessage, regenerate, stop, status, error } = useChat({ id, messages: history });
  const isBusy = status === 'submitted' || status === 'streaming';

  function send(event) {
    event.preventDefault();
    const form = event.currentTarget;
    if (isBusy || form.message.value.trim() === '') return;
    sendMessage({ text: form.message.value });
    form.reset();
  }

  return (
    <>
      <header>
        <h1>Support</h1>
        <button type="button" onClick={startOver}>
          New chat
        </button>
      </header>
      <div role="log">
        {messages.map(({ id, role, parts }) => (
          <div key={id} className={role}>
            {parts.map(showPart)}
          </div>
        ))}
      </div>
      {error && (
        <p role="alert">
          That did not work.{' '}
          <button type="button" onClick={() => regenerate()}>
            Try again
          </button>
        </p>
      )}
      <form onSubmit={send}>
        <input name="message" aria-label="Message" autoComplete="off" maxLength={16000} />
        <button type="submit" disabled={isBusy}>
          Send
        </button>
        {isBusy && (
          <button type="button" onClick={stop}>
            Stop
          </button>
        )}
      </form>
    </>
  );
}

function showPart(part, index) {
  if (part.type === 'text') return <p key={index}>{part.text}</p>;
  // A preloaded skill has no tool call, but every load has this part.
  if (part.type === 'data-skill' && part.data.event === 'load')
    return <small key={index}>Reading up on {part.data.skill}</small>;
  if (part.type !== 'dynamic-tool' || part.toolName === 'skill') return null;
  return <small key={index}>Using {part.toolName}</small>;
}

function startOver() {
  sessionStorage.removeItem('chat');
  location.reload();
}

// The tab keeps its chat through a reload.
sessionStorage.chat ??= Date.now();
const stored = await fetch(`/api/chat/${sessionStorage.chat}`);
createRoot(document.querySelector('main')).render(
  <Support id={sessionStorage.chat} history={stored.ok ? await stored.json() : []} />,
);
