package io.kafkalineage.flink;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A reusable buffer of JSON in UTF-8. Events are written on the job's own threads, so it allocates nothing. */
final class Json {
    private static final long MAX_SAFE_INTEGER = (1L << 53) - 1;
    private static final byte[] HEX = ascii("0123456789abcdef");
    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] bytes;
    private int length;

    Json() {
        this(256);
    }

    Json(int capacity) {
        bytes = new byte[capacity];
    }

    static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    /** What goes between one field's value and the next one's. */
    static byte[] name(String name) {
        return ascii(",\"" + name + "\":");
    }

    /** Whether JavaScript can read the number exactly. */
    static boolean isSafe(long number) {
        return number >= -MAX_SAFE_INTEGER && number <= MAX_SAFE_INTEGER;
    }

    static long nearestSafe(long number) {
        return Math.max(-MAX_SAFE_INTEGER, Math.min(MAX_SAFE_INTEGER, number));
    }

    Json field(String name) {
        return raw(',').string(name).raw(':');
    }

    Json raw(char character) {
        reserve(1);
        bytes[length++] = (byte) character;
        return this;
    }

    Json raw(String ascii) {
        reserve(ascii.length());
        for (int i = 0; i < ascii.length(); i++) {
            bytes[length++] = (byte) ascii.charAt(i);
        }
        return this;
    }

    Json raw(byte[] json) {
        return copy(json, json.length);
    }

    Json append(Json other) {
        return copy(other.bytes, other.length);
    }

    Json number(long value) {
        if (!isSafe(value)) {
            return string(Long.toString(value));
        }
        reserve(17);
        long rest = Math.abs(value);
        if (value < 0) {
            bytes[length++] = '-';
        }
        length++;
        for (long bound = 10; bound <= rest; bound *= 10) {
            length++;
        }
        int at = length;
        do {
            long tenth = rest / 10;
            bytes[--at] = (byte) ('0' + rest - tenth * 10);
            rest = tenth;
        } while (rest > 0);
        return this;
    }

    Json id(long id) {
        reserve(18);
        bytes[length] = '"';
        EIGHT_BYTES.set(bytes, length + 1, hexadecimal(id >>> 32));
        EIGHT_BYTES.set(bytes, length + 9, hexadecimal(id & 0xFFFFFFFFL));
        bytes[length + 17] = '"';
        length += 18;
        return this;
    }

    /** The eight digits of a 32-bit number at once: spreads them a byte apart, then adds '0', and more for a to f. */
    private static long hexadecimal(long number) {
        long digits = (number | number << 16) & 0x0000FFFF0000FFFFL;
        digits = (digits | digits << 8) & 0x00FF00FF00FF00FFL;
        digits = (digits | digits << 4) & 0x0F0F0F0F0F0F0F0FL;
        long letters = (digits + 0x0606060606060606L) >>> 4 & 0x0101010101010101L;
        return digits + 0x3030303030303030L + letters * ('a' - '0' - 10);
    }

    Json string(String text) {
        int size = text.length();
        reserve(size * 6 + 2);
        byte[] target = bytes;
        int at = length;
        target[at++] = '"';
        for (int i = 0; i < size; i++) {
            char character = text.charAt(i);
            if (character >= 0x80) {
                int point = text.codePointAt(i);
                i += Character.charCount(point) - 1;
                // Half of a surrogate pair becomes a question mark.
                for (byte part : Character.toString(point).getBytes(StandardCharsets.UTF_8)) {
                    target[at++] = part;
                }
            } else if (character < ' ') {
                System.arraycopy(ascii("\\u00"), 0, target, at, 4);
                target[at + 4] = HEX[character >> 4];
                target[at + 5] = HEX[character & 15];
                at += 6;
            } else {
                if (character == '"' || character == '\\') {
                    target[at++] = '\\';
                }
                target[at++] = (byte) character;
            }
        }
        target[at++] = '"';
        length = at;
        return this;
    }

    /** The text of at most {@code limit} bytes from {@code start}, in whole characters. */
    String text(int start, int limit) {
        int end = (int) Math.min(length, (long) start + limit);
        while (end < length && end > start && (bytes[end] & 0xC0) == 0x80) {
            end--;
        }
        return new String(bytes, start, end - start, StandardCharsets.UTF_8);
    }

    byte[] array() {
        return bytes;
    }

    int length() {
        return length;
    }

    boolean isEmpty() {
        return length == 0;
    }

    void truncate(int newLength) {
        length = newLength;
    }

    void clear() {
        length = 0;
    }

    @Override
    public String toString() {
        return text(0, length);
    }

    private Json copy(byte[] source, int count) {
        reserve(count);
        System.arraycopy(source, 0, bytes, length, count);
        length += count;
        return this;
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, bytes.length * 2));
        }
    }
}
