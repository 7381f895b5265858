package io.kafkalineage.flink;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A class's instance fields. Reading them, where a getter could do anything, runs none of the user's code. */
record Fields(Field[] fields, String[] names, byte[][] jsonNames) {
    private static final ClassValue<Fields> OF_CLASS = new ClassValue<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
            List<Field> found = new ArrayList<>();
            for (Class<?> owner = type; owner != null && !isOpaque(owner); owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    boolean data = (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0;
                    if (data && !field.isSynthetic() && field.trySetAccessible()) {
                        found.add(field);
                    }
                }
            }
            // Protobuf ends its fields' names with an underscore.
            String[] names = found.stream().map(field -> field.getName().replaceAll("_$", "")).toArray(String[]::new);
            byte[][] jsonNames = new byte[names.length][];
            for (int i = 0; i < names.length; i++) {
                Json name = new Json().raw(i == 0 ? '{' : ',').string(names[i]).raw(':');
                jsonNames[i] = Arrays.copyOf(name.array(), name.length());
            }
            return new Fields(found.toArray(Field[]::new), names, jsonNames);
        }
    };

    static Fields of(Object value) {
        return OF_CLASS.get(value.getClass());
    }

    /** Follows a path of fields, and gives null where one is missing. */
    static Object read(Object owner, String... path) {
        for (String name : path) {
            int index = owner == null ? -1 : of(owner).indexOf(name);
            if (index < 0) {
                return null;
            }
            owner = of(owner).get(owner, index);
        }
        return owner;
    }

    /** Classes whose text says more than their fields. Shading puts a prefix before Avro's and Jackson's names. */
    private static boolean isOpaque(Class<?> type) {
        String name = type.getName();
        return name.startsWith("java.") || name.contains("org.apache.avro.") || name.contains(".jackson.");
    }

    Object get(Object owner, int index) {
        try {
            return fields[index].get(owner);
        } catch (IllegalAccessException madeAccessibleAbove) {
            throw new IllegalStateException(madeAccessibleAbove);
        }
    }

    void set(Object owner, int index, Object value) {
        try {
            fields[index].set(owner, value);
        } catch (IllegalAccessException madeAccessibleAbove) {
            throw new IllegalStateException(madeAccessibleAbove);
        }
    }

    boolean isWholeNumber(int index) {
        return fields[index].getType() == long.class || fields[index].getType() == int.class;
    }

    /** Spares the commonest fields a box. */
    long getWholeNumber(Object owner, int index) {
        try {
            return fields[index].getLong(owner);
        } catch (IllegalAccessException madeAccessibleAbove) {
            throw new IllegalStateException(madeAccessibleAbove);
        }
    }

    int indexOf(String name) {
        for (int i = 0; i < names.length; i++) {
            if (names[i].equals(name)) {
                return i;
            }
        }
        return -1;
    }
}
