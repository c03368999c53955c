package dev.tillonce;

import dev.tillonce.TillException.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** A built-in profile, and rules that teach it a backend's own words. See docs/profiles.md. */
public final class Profile {
    /** In the order of tillonce_meaning. */
    public enum Meaning {
        NOTHING, PROCESSING, ACTION_REQUIRED, COMPLETED, AUTHORIZED, DECLINED, REJECTED,
        UNRECOGNISED, PARTIAL
    }

    private static final int FIELD_MAX = 159;

    private final String name;
    private final List<Consumer<Message>> rules = new ArrayList<>();

    /** @param name one of {@link #names} */
    public Profile(String name) {
        this.name = Objects.requireNonNull(name, "name");
    }

    public static List<String> names() {
        List<String> names = new ArrayList<>();
        Message reply = Native.call(Native.Verb.PROFILES, 0, new Message());
        while (reply.hasMore()) {
            names.add(reply.takeText());
        }
        return names;
    }

    /** A rule for a 2xx answer. */
    public Profile rule(Operation.Kind kind, String field, String words, Meaning means) {
        return rule(kind, 200, 299, field, words, means);
    }

    /**
     * Rules are tried in order, before the profile's own.
     *
     * @param field a path such as "result.code", or a header such as "@Result"
     * @param words in any letter case, with alternatives as in "OK|PAID"
     */
    public Profile rule(Operation.Kind kind, int leastStatus, int mostStatus, String field,
            String words, Meaning means) {
        if (leastStatus < 200 || leastStatus > mostStatus || mostStatus > 599) {
            throw TillException.of(Code.BAD_PROFILE, "a rule's statuses must rise from 200 to 599");
        }
        if (field.isEmpty() || field.length() > FIELD_MAX || words.isEmpty()) {
            throw TillException.of(Code.BAD_PROFILE,
                    "a rule needs words, and a field of 1 to " + FIELD_MAX + " characters");
        }
        rules.add(message -> message.put(means.ordinal()).put(1L << kind.ordinal())
                .put(leastStatus).put(mostStatus)
                .put(field, Code.BAD_PROFILE, "a rule's field")
                .put(words, Code.BAD_PROFILE, "a rule's word"));
        return this;
    }

    Message addTo(Message message) {
        message.put(name, Code.BAD_PROFILE, "the profile's name").put(rules.size());
        rules.forEach(rule -> rule.accept(message));
        return message;
    }
}
