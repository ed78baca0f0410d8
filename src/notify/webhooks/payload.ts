import type { StoredAlert } from '../../domain/alert.ts';
import { recordInWords } from '../../domain/record-in-words.ts';
import { tally } from '../../stats/group.ts';

/** It rises when a field is removed or changes its meaning. */
const VERSION = 1;

export interface WebhookAlert extends Omit<StoredAlert, 'status' | 'feedback'> {
  /** The step in the console. */
  readonly url: string;
  readonly record_text: string;
}

export interface WebhookDigest {
  readonly count: number;
  readonly by_rule: Readonly<Record<string, number>>;
  readonly url: string;
  readonly alerts: readonly WebhookAlert[];
}

/** The JSON body, laid out as Standard Webhooks recommends. */
export type WebhookPayload = { readonly version: number; readonly timestamp: string } & (
  | { readonly type: 'alert.raised'; readonly data: WebhookAlert }
  | { readonly type: 'alert.digest'; readonly data: WebhookDigest }
);

export function alertPayload(alert: StoredAlert, publicUrl: string): WebhookPayload {
  return { ...envelope(alert), type: 'alert.raised', data: described(alert, publicUrl) };
}

export function digestPayload(alerts: readonly StoredAlert[], publicUrl: string): WebhookPayload {
  const data = {
    count: alerts.length,
    by_rule: Object.fromEntries(tally(alerts.map((alert) => alert.rule))),
    url: consoleUrl(publicUrl, 'alerts'),
    alerts: alerts.map((alert) => described(alert, publicUrl)),
  };
  return { ...envelope(alerts.at(-1)!), type: 'alert.digest', data };
}

function envelope(latest: StoredAlert): Pick<WebhookPayload, 'version' | 'timestamp'> {
  return { version: VERSION, timestamp: new Date(latest.raised).toISOString() };
}

function described({ status, feedback, ...alert }: StoredAlert, publicUrl: string): WebhookAlert {
  const step = alert.index === undefined ? '' : `?step=${alert.index}`;
  const view = alert.run_id === undefined ? 'alerts' : `runs/${pathSegment(alert.run_id)}${step}`;
  return { ...alert, url: consoleUrl(publicUrl, view), record_text: recordInWords(alert.record) };
}

/** `encodeURIComponent` throws on half a surrogate pair, which a trip through UTF-8 replaces. */
function pathSegment(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}

function consoleUrl(publicUrl: string, view: string): string {
  return `${publicUrl.replace(/\/$/, '')}/#/${view}`;
}
