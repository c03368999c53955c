// Runs `stripe` or `express` on a free loopback port, prints its URL, and ends with its input.
// check-server judges a claim by shares of this time, which must dwarf a busy machine's delays.
const WORK_MS = 1000;

function stripe() {
  return require('stripe-stateful-mock').createExpressApp();
}

// The middleware decides what runs. This route only charges, and keeps count.
function express() {
  const framework = require('express');
  const { idempotency, getSharedIdempotencyService } = require('express-idempotency');
  const charges = [];
  const app = framework().set('env', 'test').use(framework.json());
  app.get('/charges', (request, response) => response.json(charges));
  app.post('/payments', idempotency(), (request, response) => {
    if (getSharedIdempotencyService().isHit(request)) {
      return;
    }
    const id = `pay_${charges.push(request.body.order)}`;
    setTimeout(() => response.status(201).json({ id, status: 'succeeded' }), WORK_MS);
  });
  return app;
}

const server = { stripe, express }[process.argv[2]]().listen(0, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
// The proxy reuses its connections, and must be the only one to lose anything.
server.keepAliveTimeout = 0;
process.stdin.on('end', () => process.exit()).resume();
