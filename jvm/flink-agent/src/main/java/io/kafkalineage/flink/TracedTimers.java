package io.kafkalineage.flink;

import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.util.function.BiConsumerWithException;
import org.apache.flink.util.function.ThrowingRunnable;

/** Makes a call of each timer that fires. The user's timers are events; those of windows and joins are not. */
final class TracedTimers implements Triggerable<Object, Object>, InternalTimerService<Object> {
    private static final String EVENT = "event";
    private static final String PROCESSING = "processing";

    private final Triggerable<Object, Object> target;
    private final Recorder recorder;
    private final Json timerEvent;
    private final Json dropEvent;
    /** For each key, the event that set each timer. Null unless these are the user's timers. */
    private final InternalMapState<Object, VoidNamespace, String, Long> setters;
    private InternalTimerService<Object> service;

    @SuppressWarnings("unchecked")
    TracedTimers(Triggerable<Object, Object> target, Recorder recorder, String serviceName) throws Exception {
        this.target = target;
        this.recorder = recorder;
        timerEvent = recorder.prefix("timer");
        dropEvent = recorder.prefix("drop").field("reason").string("no_output");
        if (serviceName.equals("user-timers") && recorder.rows == null) {
            var sidecar = new MapStateDescriptor<>(
                    Sidecars.NAME_START + "timers", StringSerializer.INSTANCE, LongSerializer.INSTANCE);
            setters = (InternalMapState<Object, VoidNamespace, String, Long>)
                    recorder.operator.backend().getOrCreateKeyedState(VoidNamespaceSerializer.INSTANCE, sidecar);
            setters.setCurrentNamespace(VoidNamespace.INSTANCE);
        } else {
            setters = null;
        }
    }

    InternalTimerService<Object> around(InternalTimerService<Object> flinks) {
        service = flinks;
        return this;
    }

    @Override
    public void onEventTime(InternalTimer<Object, Object> timer) throws Exception {
        fire(EVENT, timer, () -> target.onEventTime(timer));
    }

    @Override
    public void onProcessingTime(InternalTimer<Object, Object> timer) throws Exception {
        fire(PROCESSING, timer, () -> target.onProcessingTime(timer));
    }

    private void fire(String domain, InternalTimer<Object, Object> timer, ThrowingRunnable<Exception> code)
            throws Exception {
        if (!recorder.traced) {
            code.run();
            return;
        }
        recorder.inCall = true;
        recorder.inTimer = true;
        try {
            recorder.guard(() -> begin(domain, timer));
            code.run();
            recorder.guard(this::end);
        } finally {
            recorder.guard(recorder::abandon);
            recorder.inCall = false;
            recorder.inTimer = false;
        }
    }

    private void begin(String domain, InternalTimer<Object, Object> timer) throws Exception {
        long cause = take(domain, timer.getTimestamp());
        recorder.begin(cause, timer.getTimestamp());
        recorder.window = timer.getNamespace() instanceof VoidNamespace || !recorder.operator.isWindow
                ? null : timer.getNamespace();
        recorder.recording = cause != Carrier.NO_ID || recorder.tracesEverything;
        if (setters != null && cause == Carrier.NO_ID) {
            recorder.reads.gap();
        }
        recorder.startClock();
    }

    private void end() {
        recorder.stopClock();
        if (recorder.cause != Carrier.NO_ID && !recorder.hasEvent()) {
            recorder.open(dropEvent);
            recorder.parents();
        }
        recorder.end();
    }

    private void noteSet(String domain, long time) {
        if (setters != null && recorder.recording) {
            recorder.guard(() -> {
                // Flink keeps one timer for a key and a time, so the earlier requests for it are causes too.
                long earlier = take(domain, time);
                long id = recorder.open(timerEvent);
                recorder.event().field("fires").number(Json.nearestSafe(time)).field("domain").string(domain);
                recorder.reads.writeWith(recorder.event(), earlier);
                setters.put(domain + time, id);
            });
        }
    }

    private void noteDeleted(String domain, long time) {
        recorder.guard(Carrier.NO_ID, () -> take(domain, time));
    }

    /** Forgets a timer, and returns the id of the event that set it, if that was recorded. */
    private long take(String domain, long time) throws Exception {
        Long id = setters == null ? null : setters.get(domain + time);
        if (id == null) {
            return Carrier.NO_ID;
        }
        setters.remove(domain + time);
        return id;
    }

    @Override
    public void registerEventTimeTimer(Object namespace, long time) {
        service.registerEventTimeTimer(namespace, time);
        noteSet(EVENT, time);
    }

    @Override
    public void registerProcessingTimeTimer(Object namespace, long time) {
        service.registerProcessingTimeTimer(namespace, time);
        noteSet(PROCESSING, time);
    }

    @Override
    public void deleteEventTimeTimer(Object namespace, long time) {
        service.deleteEventTimeTimer(namespace, time);
        noteDeleted(EVENT, time);
    }

    @Override
    public void deleteProcessingTimeTimer(Object namespace, long time) {
        service.deleteProcessingTimeTimer(namespace, time);
        noteDeleted(PROCESSING, time);
    }

    @Override
    public long currentProcessingTime() {
        return service.currentProcessingTime();
    }

    @Override
    public long currentWatermark() {
        return service.currentWatermark();
    }

    @Override
    public void initializeWatermark(long watermark) {
        service.initializeWatermark(watermark);
    }

    @Override
    public void forEachEventTimeTimer(BiConsumerWithException<Object, Long, Exception> consumer) throws Exception {
        service.forEachEventTimeTimer(consumer);
    }

    @Override
    public void forEachProcessingTimeTimer(BiConsumerWithException<Object, Long, Exception> consumer) throws Exception {
        service.forEachProcessingTimeTimer(consumer);
    }
}
