package io.kafkalineage.flink;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.SWAP;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * The calls of {@link Hooks} that one of Flink's classes gains, and whether it gains a field for them.
 *
 * @param edits by the start of a method's signature, with simple names: {@code write(DataOutputView)}
 */
record Change(String owner, boolean addsField, Map<String, Supplier<Edit>> edits) {
    static final String FIELD = "flinkTrace";

    /** The changed class, or null if one of the edits found no place. */
    byte[] applyTo(byte[] code) {
        ClassReader reader = new ClassReader(code);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        List<Map.Entry<String, Edit>> made = new ArrayList<>();
        reader.accept(new ClassVisitor(ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String generics, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, method, type, generics, thrown);
                String signature = method + Arrays.stream(Type.getArgumentTypes(type))
                        .map(argument -> argument.getClassName().replaceAll(".*\\.", ""))
                        .collect(Collectors.joining(",", "(", ")"));
                for (String start : edits.keySet()) {
                    if (signature.startsWith(start) && (access & ACC_SYNTHETIC) == 0) {
                        Edit edit = edits.get(start).get().of(owner, type, next);
                        made.add(Map.entry(start, edit));
                        return edit;
                    }
                }
                return next;
            }
        }, 0);
        if (addsField) {
            writer.visitField(ACC_PUBLIC, FIELD, Edit.OBJECT, null, null).visitEnd();
        }
        long placed = made.stream().filter(edit -> edit.getValue().placed).map(Map.Entry::getKey).distinct().count();
        return placed == edits.size() ? writer.toByteArray() : null;
    }

    @Override
    public String toString() {
        return owner.replace('/', '.') + " with " + String.join(" and ", edits.keySet().stream().sorted().toList());
    }

    /** Changes one method. Numbers are local variable slots, and the new code goes straight to {@code mv}. */
    abstract static class Edit extends MethodVisitor {
        static final String OBJECT = "Ljava/lang/Object;";

        protected String descriptor;

        private String owner;
        private boolean placed;

        Edit() {
            super(ASM9);
        }

        private Edit of(String owningClass, String type, MethodVisitor next) {
            owner = owningClass;
            descriptor = type;
            mv = next;
            return this;
        }

        protected void hook(String name, String type) {
            mv.visitMethodInsn(INVOKESTATIC, "io/kafkalineage/flink/Hooks", name, type, false);
            placed = true;
        }

        protected void load(int... slots) {
            for (int slot : slots) {
                mv.visitVarInsn(ALOAD, slot);
            }
        }

        /** Replaces the value on the stack with {@code Hooks.name(value, slots...)}. */
        protected void filter(Type result, String name, int... slots) {
            load(slots);
            hook(name, "(" + OBJECT.repeat(slots.length + 1) + ")" + OBJECT);
            mv.visitTypeInsn(CHECKCAST, result.getInternalName());
        }

        /** Replaces the last argument of a call with a hook's result, which lies on top of it. */
        protected void replaceLastArgument(String callType) {
            Type[] arguments = Type.getArgumentTypes(callType);
            mv.visitInsn(SWAP);
            mv.visitInsn(POP);
            mv.visitTypeInsn(CHECKCAST, arguments[arguments.length - 1].getInternalName());
        }

        protected void loadField() {
            load(0);
            mv.visitFieldInsn(GETFIELD, owner, FIELD, OBJECT);
        }

        protected void storeField() {
            load(0);
            mv.visitInsn(SWAP);
            mv.visitFieldInsn(PUTFIELD, owner, FIELD, OBJECT);
        }
    }
}
