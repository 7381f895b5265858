package io.kafkalineage.flink;

import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.LLOAD;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.RETURN;

import io.kafkalineage.flink.Change.Edit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Every change that the agent makes to Flink's classes. */
final class Changes {
    private static final String OBJECT = Edit.OBJECT;
    private static final String FLINK = "org/apache/flink/";
    private static final String STREAMING = FLINK + "streaming/";
    private static final String SQL = FLINK + "table/runtime/";

    /** Without any one of these, nothing is traced. */
    static final List<Change> ESSENTIAL = List.of(
            one(STREAMING + "runtime/tasks/OperatorChain", "createOutputCollector(StreamTask,StreamConfig,",
                    () -> filterResult("output", 1, 2)),
            one(STREAMING + "api/operators/StreamOperatorFactoryUtil",
                    "createOperator(StreamOperatorFactory,StreamTask,StreamConfig,Output,",
                    () -> filterResult("operator", 0, 3)),
            one(STREAMING + "runtime/io/RecordProcessorUtils", "getRecordProcessor", () -> filterResult("input", 0)),
            one(STREAMING + "api/operators/AbstractStreamOperator",
                    "getInternalTimerService(String,TypeSerializer,Triggerable)", WrapTimers::new),
            one(FLINK + "runtime/state/AbstractKeyedStateBackend",
                    "getOrCreateKeyedState(TypeSerializer,StateDescriptor)", WrapNewState::new),
            one(FLINK + "runtime/plugable/SerializationDelegate", "write(DataOutputView)", WriteIdFirst::new),
            one(STREAMING + "runtime/streamrecord/StreamElementSerializer", "deserialize(", ReadIdFirst::new),
            one(STREAMING + "runtime/tasks/RegularOperatorChain", "prepareSnapshotPreBarrier(long)",
                    () -> new AtReturn(edit -> {
                        edit.code().visitVarInsn(LLOAD, 1);
                        edit.hook("barrier", "(J)V");
                    })));

    static final Change ASYNC_QUEUE = new Change(STREAMING + "api/operators/async/queue/StreamRecordQueueEntry", true,
            Map.of("<init>(StreamRecord)", () -> new AtReturn(edit -> {
                edit.hook("queued", "()" + OBJECT);
                edit.storeField();
            }), "emitResult(", BracketResults::new));

    static final Change WINDOW_BUFFER = new Change(SQL + "operators/aggregate/window/buffers/RecordsWindowBuffer", true,
            Map.of("addElement(RowData,long,RowData)", () -> new AtReturn(edit -> {
                edit.loadField();
                edit.load(1);
                edit.code().visitVarInsn(LLOAD, 2);
                edit.load(4);
                edit.hook("buffered", "(" + OBJECT + OBJECT + "J" + OBJECT + ")" + OBJECT);
                edit.storeField();
            }), "flush()", BracketCombine::new));

    /** Connectors come in a job's own jar, so this class alone is also changed in other class loaders. */
    static final Change KAFKA_WRITER =
            one(FLINK + "connector/kafka/sink/KafkaWriter", "write(Object,", WrapCallback::new);

    /** Without one of these, some operators are not traced, or events lack column names or offsets. */
    static final List<Change> OPTIONAL = List.of(ASYNC_QUEUE, WINDOW_BUFFER, KAFKA_WRITER,
            one(FLINK + "connector/base/source/reader/SourceReaderBase", "<init>(", WrapEmitter::new),
            one(SQL + "typeutils/InternalTypeInfo", "<init>(LogicalType,Class,TypeSerializer)",
                    () -> new AtReturn(edit -> {
                        edit.load(1, 3);
                        edit.hook("nameColumns", "(" + OBJECT + OBJECT + ")V");
                    })),
            // Java's serialization takes the field from the client to the TaskManagers. Savepoints do not hold it.
            new Change(SQL + "typeutils/RowDataSerializer", true,
                    Map.of("duplicate()", () -> filterResult("copyColumnNames", 0))));

    static final Change CHECK =
            one(STREAMING + "api/graph/StreamGraphGenerator", "generate()", () -> filterResult("check"));

    private Changes() {}

    private static Change one(String owner, String method, Supplier<Edit> edit) {
        return new Change(owner, false, Map.of(method, edit));
    }

    private static Edit filterResult(String hook, int... slots) {
        return new AtReturn(edit -> edit.filter(Type.getReturnType(edit.descriptor), hook, slots));
    }

    private static class AtReturn extends Edit {
        private final Consumer<AtReturn> addition;

        AtReturn(Consumer<AtReturn> addition) {
            this.addition = addition;
        }

        MethodVisitor code() {
            return mv;
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == RETURN || opcode == ARETURN) {
                addition.accept(this);
            }
            super.visitInsn(opcode);
        }
    }

    private static final class WrapTimers extends AtReturn {
        WrapTimers() {
            super(edit -> edit.filter(Type.getReturnType(edit.descriptor), "timerService", 3));
        }

        @Override
        public void visitCode() {
            super.visitCode();
            load(3);
            filter(Type.getArgumentTypes(descriptor)[2], "timerTarget", 0, 1);
            mv.visitVarInsn(ASTORE, 3);
        }
    }

    /** Wraps a state before the backend remembers it, so that every later look-up finds the wrapper. */
    private static final class WrapNewState extends Edit {
        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
            if (name.matches("createStateAndWrapWith(Latency|Metrics)TrackingIfEnabled")) {
                filter(Type.getReturnType(type), "state", 0, 1, 2);
            }
        }
    }

    private static final class WriteIdFirst extends Edit {
        @Override
        public void visitCode() {
            super.visitCode();
            load(0, 1);
            hook("writeId", "(" + OBJECT + "Ljava/io/DataOutput;)V");
        }
    }

    private static final class ReadIdFirst extends Edit {
        private boolean tagRead;

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            if (name.equals("readByte") && !tagRead) {
                tagRead = true;
                hook("readTag", "(Ljava/io/DataInput;)B");
            } else {
                super.visitMethodInsn(opcode, owner, name, type, isInterface);
            }
        }
    }

    private static final class BracketResults extends AtReturn {
        BracketResults() {
            super(edit -> {
                edit.loadField();
                edit.hook("answered", "(" + OBJECT + ")V");
            });
        }

        @Override
        public void visitCode() {
            super.visitCode();
            loadField();
            hook("answering", "(" + OBJECT + ")V");
        }
    }

    private static final class BracketCombine extends Edit {
        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            boolean combines = name.equals("combine") && type.endsWith("WindowKey;Ljava/util/Iterator;)V");
            if (combines) {
                mv.visitInsn(DUP2);
                loadField();
                hook("combining", "(" + OBJECT.repeat(3) + ")" + OBJECT);
                replaceLastArgument(type);
            }
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
            if (combines) {
                loadField();
                hook("combined", "(" + OBJECT + ")V");
            }
        }
    }

    private static final class WrapEmitter extends Edit {
        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String type) {
            if (opcode == PUTFIELD && type.endsWith("/RecordEmitter;")) {
                filter(Type.getType(type), "emitter");
            }
            super.visitFieldInsn(opcode, owner, name, type);
        }
    }

    private static final class WrapCallback extends Edit {
        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            if (name.equals("send") && type.matches("\\([^;]*/ProducerRecord;[^;]*/Callback;\\).*")) {
                mv.visitInsn(DUP2);
                load(1);
                mv.visitLdcInsn(Type.getArgumentTypes(type)[1]);
                hook("sending", "(" + OBJECT.repeat(3) + "Ljava/lang/Class;)" + OBJECT);
                replaceLastArgument(type);
            }
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
        }
    }
}
