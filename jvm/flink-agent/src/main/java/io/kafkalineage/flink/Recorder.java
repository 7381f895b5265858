package io.kafkalineage.flink;

import io.kafkalineage.flink.Coverage.Method;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Follows one instance of one operator: what the current call has read, and the events that it causes.
 *
 * <p>All of the agent's work on a job's threads runs inside {@link #guard}, and none of Flink's or the user's does.
 */
final class Recorder {
    static final long NO_TIME = Long.MIN_VALUE;

    private static final byte[] ID = Json.name("id");
    private static final byte[] TIME = Json.name("time");
    private static final byte[] CHECKPOINT = Json.name("checkpoint");
    private static final byte[] EVENT_TIME = Json.name("event_time");
    private static final byte[] KEY = Json.name("key");
    private static final byte[] NANOS = Json.name("nanos");
    private static final byte[] VALUE = Json.name("value");
    private static final byte[] BEFORE = Json.name("before");

    final Task task;
    final Operator operator;
    final Reads reads;
    final boolean tracesEverything;
    /** The list elements, or a join's rows, that this call was handed, with their marks. */
    final Map<Object, long[]> elements = new IdentityHashMap<>();

    /** False for an operator that the agent does not know, and from the agent's first error in it. */
    boolean traced;
    /** Null unless the operator gives out rows that it holds. */
    HeldRows rows;
    /** Whether the current call's events are written. */
    boolean recording;
    boolean inCall;
    boolean inTimer;
    /** Counts recorded calls, so that a state can tell whether its snapshot is this call's. */
    long call;
    long cause;
    long eventTime;
    /** The state's namespace, if the call is about one window. */
    Object window;
    /** Set when an exception came from a later operator or the network, and so is not this operator's fault. */
    boolean failedDownstream;
    int inputsBound;
    /** Set if the held event waits for Kafka to say where its record went. */
    Delivery delivery;

    private final Json time = new Json();
    private final Json keyText = new Json();
    /** The newest event is held until its call ends, to be given the call's duration. */
    private final Json held = new Json();
    private Values keys;
    private KeyedStateBackend<Object> backend;
    private long nextId = ThreadLocalRandom.current().nextLong(1, 1L << 62);
    private long now;
    private long started;
    private long nanos;
    private boolean cut;
    private Object input;
    private Checksum inputType;
    private long inputChecksum;

    Recorder(Task task, Operator operator) {
        this.task = task;
        this.operator = operator;
        tracesEverything = task.settings.sample == 1;
        reads = new Reads(task.settings.maxParents, tracesEverything);
        traced = operator.method != Method.NONE && operator.method != Method.HIDDEN;
        guard(() -> {
            keys = operator.isKeyed() ? Values.ofKeys(task.settings, operator) : null;
            boolean holdsRows = operator.method == Method.HELD_ROWS || operator.method == Method.CACHED_ROWS;
            rows = holdsRows ? new HeldRows(this) : null;
        });
    }

    /** Does a part of the tracing, unless that has ended. An error in it ends the tracing of this operator. */
    void guard(ThrowingRunnable<Exception> work) {
        if (traced) {
            try {
                work.run();
            } catch (Exception | LinkageError | StackOverflowError | AssertionError failure) {
                giveUp(failure);
            }
        }
    }

    <T> T guard(T untraced, Callable<T> work) {
        if (traced) {
            try {
                return work.call();
            } catch (Exception | LinkageError | StackOverflowError | AssertionError failure) {
                giveUp(failure);
            }
        }
        return untraced;
    }

    /** The error's message stays out of the trace, as it may quote a masked value. */
    void giveUp(Throwable failure) {
        if (failure instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        held.clear();
        delivery = null;
        recording = false;
        keys = null;
        rows = null;
        if (traced) {
            traced = false;
            operator.warnUntraced("the agent failed with " + failure.getClass().getName(), failure);
        }
    }

    /** The start of every event of one kind, which callers make once and keep. */
    Json prefix(String kind) {
        var info = task.environment.getTaskInfo();
        Json prefix = task.line(kind)
                .field("op").string(Integer.toString(operator.id()))
                .field("subtask").number(info.getIndexOfThisSubtask());
        return info.getAttemptNumber() == 0 ? prefix : prefix.field("attempt").number(info.getAttemptNumber());
    }

    /** Starts recording a call, for the input or timer whose id is {@code cause}. */
    void begin(long cause, long eventTime) {
        this.cause = cause;
        this.eventTime = eventTime;
        recording = true;
        call++;
        window = null;
        input = null;
        nanos = 0;
        long millis = System.currentTimeMillis();
        if (millis != now) {
            now = millis;
            time.clear();
            time.raw(TIME).number(now);
        }
        keyText.clear();
        reads.restart(cause);
        if (!elements.isEmpty()) {
            elements.clear();
        }
    }

    void noteInput(Object value, Checksum type) {
        input = value;
        inputType = type;
        inputChecksum = type.of(value);
    }

    /** Whether this is the input itself, unchanged. Equal numbers and texts can be one object by chance. */
    boolean isInput(Object value) {
        return value == input && hasIdentity(value) && inputType.of(value) == inputChecksum;
    }

    static boolean hasIdentity(Object value) {
        return !(value == null || value instanceof Number || value instanceof String || value instanceof Boolean
                || value instanceof Character || value instanceof Enum);
    }

    void startClock() {
        started = System.nanoTime();
    }

    void stopClock() {
        nanos += System.nanoTime() - started;
    }

    /** Starts an event, and returns its id. Add its own fields to {@link #event()}, then its value and parents. */
    long open(Json prefix) {
        release();
        long id = nextId++;
        cut = false;
        held.append(prefix).raw(ID).id(id).append(time);
        if (task.checkpoint > 0) {
            held.raw(CHECKPOINT).number(task.checkpoint);
        }
        if (eventTime != NO_TIME && Json.isSafe(eventTime)) {
            held.raw(EVENT_TIME).number(eventTime);
        }
        if (keys != null) {
            if (keyText.isEmpty()) {
                backend = backend != null ? backend : operator.backend();
                keys.writeKey(backend.getCurrentKey(), keyText);
            }
            held.raw(KEY).append(keyText);
        }
        if (window != null) {
            Windows.write(window, held);
        }
        return id;
    }

    Json event() {
        return held;
    }

    void value(Values type, Object value) {
        if (value != null && type != null) {
            noteCut(type.write(value, held.raw(VALUE)));
        }
    }

    void before(Json snapshot, boolean wasCut) {
        held.raw(BEFORE).append(snapshot);
        noteCut(wasCut);
    }

    void parents() {
        reads.write(held);
    }

    boolean hasEvent() {
        return !held.isEmpty();
    }

    /** Ends a call whose clock has been stopped. */
    void end() {
        if (hasEvent()) {
            held.raw(NANOS).number(nanos);
        }
        abandon();
    }

    /** Ends a call with no duration. */
    void abandon() {
        release();
        recording = false;
        input = null;
        if (rows != null) {
            rows.forget();
        }
    }

    private void noteCut(boolean wasCut) {
        if (wasCut && !cut) {
            cut = true;
            held.field("cut").raw("true");
        }
    }

    private void release() {
        if (delivery != null) {
            delivery.describe(held);
            delivery = null;
        } else if (hasEvent()) {
            task.lines.add(held.raw('}').raw('\n'));
        }
        held.clear();
    }
}
