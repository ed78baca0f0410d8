import { Check, Copy } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

/** A shell command to copy. Browsers offer the clipboard only on loopback and over HTTPS. */
export function Command({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <div class="command">
      <pre>{text}</pre>
      {isSecureContext && (
        <button
          type="button"
          title={copied ? 'Copied' : 'Copy'}
          onClick={copy}
          onBlur={() => setCopied(false)}
        >
          {copied ? <Check /> : <Copy />}
        </button>
      )}
    </div>
  );
}
