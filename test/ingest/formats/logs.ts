const START = Date.UTC(2027, 0, 2);
export const at = (seconds) => new Date(START + seconds * 1000).toISOString();

const claudeLine = (type, seconds, message, more) => ({
  type,
  sessionId: 's1',
  timestamp: at(seconds),
  version: '2.1.0',
  gitBranch: 'fix-cart',
  message: { role: type, ...message },
  ...more,
});

/** The lines of a Claude Code log. */
export const claude = {
  prompt: (seconds, content, more = {}) =>
    claudeLine('user', seconds, { content }, { uuid: `u${seconds}`, ...more }),
  reply: (seconds, requestId, block, more = {}) => {
    const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 5 };
    return claudeLine(
      'assistant',
      seconds,
      { model: 'sonnet', usage, content: [block] },
      { requestId, ...more },
    );
  },
  use: (id, command) => ({ type: 'tool_use', id, name: 'Bash', input: { command } }),
  result: (seconds, tool_use_id, content, is_error = false) =>
    claudeLine('user', seconds, { content: [{ type: 'tool_result', tool_use_id, content, is_error }] }),
};
