package android.database.sqlite;

import java.sql.PreparedStatement;

public final class SQLiteQuery {
    final SQLiteDatabase database;
    final PreparedStatement statement;

    SQLiteQuery(SQLiteDatabase database, PreparedStatement statement) {
        this.database = database;
        this.statement = statement;
    }

    public void bindLong(int index, long value) {
        database.act(() -> statement.setLong(index, value));
    }

    public void bindBlob(int index, byte[] value) {
        database.act(() -> statement.setBytes(index, value));
    }
}
