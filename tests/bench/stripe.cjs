// stripe-node as a till. Usage: node stripe.cjs PORT TIMEOUT_SECONDS
const { createInterface } = require('node:readline');
const Stripe = require('stripe');

async function main(port, timeout) {
  const client = new Stripe('sk_test_bench', {
    protocol: 'http',
    host: '127.0.0.1',
    port,
    timeout: 1000 * timeout,
    maxNetworkRetries: 60,
    telemetry: false,
  });
  for await (const order of createInterface({ input: process.stdin })) {
    const payment = await client.paymentIntents.create({ amount: order });
    console.log(order, payment.status);
  }
  process.exit();
}

main(...process.argv.slice(2).map(Number));
