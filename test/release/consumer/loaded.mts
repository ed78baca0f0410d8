// Prints every script that importing the collector loads.
import { Session } from 'node:inspector';
import 'trapline/collector';

const session = new Session();
session.connect();
session.on('Debugger.scriptParsed', ({ params }) => console.log(params.url));
session.post('Debugger.enable');
