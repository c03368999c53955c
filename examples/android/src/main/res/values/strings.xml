<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">Coffee shop</string>

    <string name="ready">Coffee beans, SAR 12.50</string>
    <string name="waiting">Not sent yet. Waiting for the network.</string>
    <string name="paying">Paying…</string>
    <string name="checking">Checking your payment. Please do not pay again.</string>
    <string name="paid">Paid. Thank you!</string>
    <string name="not_paid">The payment did not go through. Nothing was charged.</string>
    <string name="giving_back">Your order is cancelled. We are giving your money back.</string>
    <string name="given_back">Your order is cancelled, and your money was given back.</string>
    <string name="ask_staff">We could not confirm your payment. Please ask our staff before you pay again.</string>

    <string name="pay">Pay</string>
    <string name="cancel">Cancel</string>
    <string name="done">Done</string>
</resources>
