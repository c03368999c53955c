package android.database;

public interface Cursor extends java.io.Closeable {
    int FIELD_TYPE_INTEGER = 1;
    int FIELD_TYPE_STRING = 3;
    int FIELD_TYPE_BLOB = 4;

    boolean moveToNext();

    int getType(int column);

    long getLong(int column);

    String getString(int column);

    byte[] getBlob(int column);

    @Override
    void close();
}
