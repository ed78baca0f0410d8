import type { VNode } from 'preact';
import { keepToken, token } from './api/token.ts';
import { Trouble } from './parts/notices.tsx';

function submit(event: SubmitEvent): void {
  event.preventDefault();
  keepToken(String(new FormData(event.target as HTMLFormElement).get('token')).trim());
}

export function SignIn(): VNode {
  return (
    <main class="sign-in">
      <form class="panel" onSubmit={submit}>
        <img src="console/icon.svg" alt="" width="36" height="36" />
        <h1>Trapline needs a token</h1>
        <p class="muted">
          The read token shows everything. To mark runs and alerts too, give the admin token,{' '}
          <code>TRAPLINE_TOKEN</code>. It is kept in this browser until you sign out.
        </p>
        {token.value !== null && <Trouble>That token is wrong, or may not read.</Trouble>}
        <input
          type="password"
          name="token"
          aria-label="Token"
          placeholder="Token"
          pattern="[ -~]+"
          title="A token holds only ASCII characters"
          required
          ref={(field) => field?.focus()}
        />
        <button type="submit" class="primary">
          Open the console
        </button>
      </form>
    </main>
  );
}
