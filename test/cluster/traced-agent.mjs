// An agent that edits five times running, traced by the OpenTelemetry SDK. Its argument is the run's id.
import { trace } from '@opentelemetry/api';
import { NodeSDK } from '@opentelemetry/sdk-node';

const sdk = new NodeSDK({ serviceName: 'fixer', autoDetectResources: false });
sdk.start();
for (let n = 0; n < 5; n++) {
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.conversation.id': process.argv[2],
    'gen_ai.agent.name': 'fixer',
    'gen_ai.tool.name': 'bash',
    'gen_ai.tool.call.id': `call-${n}`,
    'gen_ai.tool.call.arguments': JSON.stringify({ command: `sed -i s/${n}/${n + 1}/ cart.py` }),
    'gen_ai.tool.call.result': 'compressible '.repeat(200),
  };
  // Each span is a trace of its own, so keying by trace scatters the run.
  trace.getTracer('agent').startSpan('execute_tool bash', { attributes }).end();
}
await sdk.shutdown();
