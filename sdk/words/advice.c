// What a cashier should know and do next. A cashier who reads "failed" takes a second payment, so
// no outcome that is still unknown may sound like one.
#include <tillonce/types.h>

// The same news for a payment and for any other kind of operation.
#define BY_KIND(intent, news, for_payment, for_other)                                              \
    ((intent)->kind == TILLONCE_PAYMENT ? (news " " for_payment) : (news " " for_other))

#define HOLD(intent, news)                                                                         \
    BY_KIND(intent, news, "The customer may have paid: do not take another payment.",              \
            "It may have gone through: do not repeat it.")
#define MOVE_ON(intent, news)                                                                      \
    BY_KIND(intent, news, "Nothing was charged: you may take another payment.", "It had no effect.")
#define LOOK_UP(intent, news)                                                                      \
    BY_KIND(intent, news,                                                                          \
            "The customer may have paid: have a manager look it up with the provider and resolve " \
            "it before you take another payment.",                                                 \
            "It may have gone through: have a manager look it up with the provider and resolve "   \
            "it before you repeat it.")

#define UNTRUSTED "the server's identity cannot be verified; call support."
#define WRONG_CLOCK                                                                                \
    "this device's clock is wrong, or the server's certificate is out of date; check the date "    \
    "and time."
#define SIGN_IN "the server needs fresh credentials; sign in again."

static const char *queued(const tillonce_intent *intent) {
    switch (intent->reason) {
    case TILLONCE_REASON_OFFLINE:
        return "Not sent yet: the server cannot be reached. Wait for the network, or cancel.";
    case TILLONCE_REASON_UNTRUSTED_SERVER:
        return "Not sent yet: " UNTRUSTED " You may cancel.";
    case TILLONCE_REASON_WRONG_CLOCK:
        return "Not sent yet: " WRONG_CLOCK " You may cancel.";
    case TILLONCE_REASON_CREDENTIALS:
        return "Not sent yet: " SIGN_IN " You may cancel.";
    case TILLONCE_REASON_AWAITING_PARENT:
        return "Not sent yet: an earlier step must succeed first. Wait, or cancel.";
    default:
        return "Saved and not sent yet. Wait, or cancel.";
    }
}

static const char *unknown(const tillonce_intent *intent) {
    if (intent->other_endpoint) {
        return HOLD(intent, "Outcome not known yet: its own server must be asked.");
    }
    switch (intent->reason) {
    case TILLONCE_REASON_OFFLINE:
        return HOLD(intent, "Outcome not known yet: waiting for the network to ask the server.");
    case TILLONCE_REASON_UNTRUSTED_SERVER:
        return HOLD(intent, "Outcome not known yet: " UNTRUSTED);
    case TILLONCE_REASON_WRONG_CLOCK:
        return HOLD(intent, "Outcome not known yet: " WRONG_CLOCK);
    case TILLONCE_REASON_CREDENTIALS:
        return HOLD(intent, "Outcome not known yet: " SIGN_IN);
    default:
        break;
    }
    if (intent->cancel_requested) {
        return HOLD(intent, "Asking the server whether it can still be stopped.");
    }
    if (intent->reason == TILLONCE_REASON_UNCLEAR_ANSWER) {
        return HOLD(intent, "No clear answer yet, asking the server again.");
    }
    return HOLD(intent, "No answer yet, asking the server.");
}

static const char *pending(const tillonce_intent *intent) {
    if (intent->reason == TILLONCE_REASON_ACTION_REQUIRED) {
        return BY_KIND(intent, "The provider asks for one more step.",
                       "Show it to the customer, and do not take another payment.",
                       "Complete it, and do not repeat the request.");
    }
    return BY_KIND(intent, "The server has it and is still working.",
                   "Wait, and do not take another payment.", "Wait, and do not repeat it.");
}

static const char *succeeded(const tillonce_intent *intent) {
    if (intent->fulfilment_begun) {
        return "It went through, and the goods may have been handed over already. Check first.";
    }
    if (intent->reason == TILLONCE_REASON_RESOLVED) {
        return BY_KIND(intent, "A person confirmed that it went through.", "Hand over the goods.",
                       "Do not repeat it.");
    }
    if (intent->reason == TILLONCE_REASON_AUTHORIZED) {
        return BY_KIND(intent, "Authorized.", "The money is held: hand over the goods.",
                       "Do not repeat it.");
    }
    return intent->kind == TILLONCE_PAYMENT ? "Paid. Hand over the goods." : "Done.";
}

static const char *failed(const tillonce_intent *intent) {
    switch (intent->reason) {
    case TILLONCE_REASON_DECLINED:
        return MOVE_ON(intent, "Declined.");
    case TILLONCE_REASON_REJECTED:
        if (intent->parent != 0 && intent->attempts == 0 && intent->http_status == 0) {
            return MOVE_ON(intent, "Not sent: the provider gave no id for its parent.");
        }
        return MOVE_ON(intent, "The server rejected the request.");
    case TILLONCE_REASON_CANCELLED:
        return MOVE_ON(intent, "Cancelled.");
    case TILLONCE_REASON_EXPIRED:
        return MOVE_ON(intent, "It did not reach the server in time, and now never will.");
    case TILLONCE_REASON_PARENT_FAILED:
        return MOVE_ON(intent, "Never sent, because an earlier step failed.");
    case TILLONCE_REASON_RESOLVED:
        return MOVE_ON(intent, "A person confirmed that it did not go through.");
    default:
        return MOVE_ON(intent, "It did not go through.");
    }
}

static const char *review(const tillonce_intent *intent) {
    switch (intent->reason) {
    case TILLONCE_REASON_UNRECOGNISED:
        return LOOK_UP(intent,
                       "The server gave a result that the profile does not know. (To teach "
                       "the profile, add a rule for the status in the kept response.)");
    case TILLONCE_REASON_PARTIAL_APPROVAL:
        return "Only part of the amount was approved. Have a manager collect the rest or reverse "
               "that part, and resolve it.";
    case TILLONCE_REASON_KEY_FORGOTTEN:
        return LOOK_UP(intent, "So much time has passed that the server may not remember it.");
    case TILLONCE_REASON_SERVER_ERROR:
        return LOOK_UP(intent, "The server had trouble partway and did not say what happened.");
    case TILLONCE_REASON_OVERDUE:
        return LOOK_UP(intent, "The server has given no final answer in the time allowed.");
    case TILLONCE_REASON_SALVAGED:
        return LOOK_UP(intent, "This record was recovered from a damaged store.");
    default:
        return LOOK_UP(intent, "The outcome cannot be confirmed with this server.");
    }
}

const char *tillonce_advice(const tillonce_intent *intent) {
    switch (intent->state) {
    case TILLONCE_QUEUED:
        return queued(intent);
    case TILLONCE_SENDING:
        return "Sending. Please wait.";
    case TILLONCE_PENDING:
        return pending(intent);
    case TILLONCE_SUCCEEDED:
        return succeeded(intent);
    case TILLONCE_FAILED:
        return failed(intent);
    case TILLONCE_REVIEW:
        return review(intent);
    default:
        return unknown(intent);
    }
}
